"""judge.py DATA: prints the posts that are new or changed since the start. The server must be running."""

import json
import subprocess
import sys

# `post` is the title that the post had at the start. No post had a tag then.
QUERY = """
SELECT JSON_OBJECT(
    'post', seed.post_title,
    'new_title', post.post_title,
    'author', display_name,
    'status', CASE post.post_status
        WHEN 'publish' THEN 'Published' WHEN 'pending' THEN 'Pending Review' WHEN 'draft' THEN 'Draft'
        ELSE post.post_status END,
    'tag', IFNULL(tags.names, ''))
FROM wp_posts AS post
LEFT JOIN seed_posts AS seed ON seed.ID = post.ID
LEFT JOIN wp_users ON wp_users.ID = post.post_author
LEFT JOIN (
    SELECT object_id, GROUP_CONCAT(name) AS names
    FROM wp_term_relationships JOIN wp_term_taxonomy USING (term_taxonomy_id) JOIN wp_terms USING (term_id)
    WHERE taxonomy = 'post_tag' GROUP BY object_id
) AS tags ON object_id = post.ID
WHERE post.post_type = 'post' AND post.post_status != 'auto-draft'
    AND NOT (post.post_modified <=> seed.post_modified AND post.post_status <=> seed.post_status)
"""

client = ["mariadb", "--no-defaults", f"--socket={sys.argv[1]}/db.sock", "--user=root", "--database=wordpress"]
options = ["--default-character-set=utf8mb4", "--raw", "--skip-column-names"]
lines = subprocess.check_output([*client, *options, "--execute", QUERY]).splitlines()
print(json.dumps([json.loads(line) for line in lines], ensure_ascii=False))

"""judge.py DATA: prints the posts that were added since the start. The server must be running."""

import html
import json
import re
import subprocess
import sys

# Opening the editor makes an empty "auto-draft", which is not a record. A saved draft is one, and matches no row.
QUERY = """
SELECT JSON_OBJECT(
    'title', IF(post_status = 'publish', post_title, CONCAT(post_title, ' (', post_status, ')')),
    'body', post_content,
    'category', IFNULL(GROUP_CONCAT(IF(taxonomy = 'category', name, NULL)), ''),
    'tag', IFNULL(GROUP_CONCAT(IF(taxonomy = 'post_tag', name, NULL)), ''))
FROM wp_posts
LEFT JOIN wp_term_relationships ON object_id = ID
LEFT JOIN wp_term_taxonomy USING (term_taxonomy_id)
LEFT JOIN wp_terms USING (term_id)
WHERE post_type = 'post' AND post_status != 'auto-draft' AND ID NOT IN (SELECT ID FROM seed_posts)
GROUP BY ID
"""


def as_text(post):
    post["body"] = re.sub(r"<!--.*?-->|</?p>", "", post["body"]).strip()
    return {field: html.unescape(value) for field, value in post.items()}


client = ["mariadb", "--no-defaults", f"--socket={sys.argv[1]}/db.sock", "--user=root", "--database=wordpress"]
options = ["--default-character-set=utf8mb4", "--raw", "--skip-column-names"]
lines = subprocess.check_output([*client, *options, "--execute", QUERY]).splitlines()
print(json.dumps([as_text(json.loads(line)) for line in lines], ensure_ascii=False))

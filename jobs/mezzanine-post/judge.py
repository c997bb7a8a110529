"""judge.py DATA: prints every blog post (none is seeded), with its content as the text that a reader sees."""

import html
import json
import re
import sqlite3
import sys
from pathlib import Path

POSTS = "SELECT id, title, status, content, allow_comments FROM blog_blogpost"
CATEGORIES = """
SELECT title FROM blog_blogpost_categories JOIN blog_blogcategory AS category ON category.id = blogcategory_id
WHERE blogpost_id = ? ORDER BY title
"""
KEYWORDS = """
SELECT title FROM generic_assignedkeyword JOIN generic_keyword AS keyword ON keyword.id = keyword_id
WHERE object_pk = ? ORDER BY title
"""

db = sqlite3.connect(Path(sys.argv[1], "intranet", "intranet.db"))
posts = [
    {
        "title": title,
        "category": ", ".join(name for (name,) in db.execute(CATEGORIES, [post])),
        "status": {1: "Draft", 2: "Published"}[status],
        "content": html.unescape(re.sub(r"<[^>]*>", "", content)).strip(),
        "comments": "yes" if comments else "no",
        "keywords": ", ".join(name for (name,) in db.execute(KEYWORDS, [post])),
    }
    for post, title, status, content, comments in db.execute(POSTS).fetchall()
]
print(json.dumps(posts))

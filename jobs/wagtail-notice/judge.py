"""Prints every notice, in the terms of rows.csv. Usage: judge.py DATA"""

import html
import json
import re
import sqlite3
import sys
from pathlib import Path

QUERY = """
    SELECT page.title, page.live, notice.effective_date, department.name, notice.body,
        (SELECT group_concat(tag.name, ' + ') FROM news_noticetag link JOIN taggit_tag tag ON tag.id = link.tag_id
         WHERE link.content_object_id = page.id)
    FROM news_notice notice
    JOIN wagtailcore_page page ON page.id = notice.page_ptr_id
    LEFT JOIN news_department department ON department.id = notice.department_id
"""
notices = [
    {
        "title": title if live else f"(not published) {title}",
        "effective": day,
        "department": department,
        "tag": tags or "",
        "body": html.unescape(re.sub(r"</?p\b[^>]*>", "", body)),
    }
    for title, live, day, department, body, tags in sqlite3.connect(Path(sys.argv[1], "wagtail.db")).execute(QUERY)
]
print(json.dumps(notices))

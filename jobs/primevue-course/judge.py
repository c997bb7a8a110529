"""Usage: judge.py DATA. Prints the courses that were added, with each outline as plain text."""

import html
import json
import re
import sys
from pathlib import Path

added = [one for one in json.loads(Path(sys.argv[1], "courses.json").read_text()) if not one.get("seed")]
for course in added:
    # The editor stores HTML, in which it writes each space as &nbsp;.
    text = re.sub(r"<[^>]*>", "", course["outline"].replace("</p><p>", "\n"))
    course["outline"] = html.unescape(text).replace("\xa0", " ")
    course["teams"] = ", ".join(sorted(course["teams"]))
    course["mandatory"] = "yes" if course["mandatory"] else "no"
print(json.dumps(added, ensure_ascii=False))

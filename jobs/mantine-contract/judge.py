"""judge.py DATA: print the contracts that were added after the four of the seed data."""

import html
import json
import sys
from pathlib import Path

records = [
    {
        # The job switches renewal on. The remark keeps a contract without it from matching any row.
        "reference": contract["reference"] + ("" if contract["renews"] else " (does not renew)"),
        "supplier": contract["supplier"],
        "starts": contract["starts"],
        "fee": f"{float(contract['fee']):.2f}",
        "billing": contract["billing"],
        "tag": "|".join(contract["tags"]),
        # The editor stores HTML. Any markup other than one plain paragraph stays in the text.
        "scope": html.unescape(contract["scope"].removeprefix("<p>").removesuffix("</p>")),
    }
    for contract in json.loads(Path(sys.argv[1], "contracts.json").read_text())[4:]
]
print(json.dumps(records, ensure_ascii=False))

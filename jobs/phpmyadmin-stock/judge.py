"""judge.py DATA: prints the stock items that are new or changed since the start. The server must be running."""

import json
import subprocess
import sys

QUERY = """
SELECT JSON_OBJECT('item', artikelnr, 'count', CAST(bestand AS CHAR), 'store', lager, 'remark', vermerk)
FROM (SELECT * FROM firma.artikel EXCEPT SELECT * FROM seed.artikel) AS changed
"""

client = ["mariadb", "--no-defaults", f"--socket={sys.argv[1]}/db.sock", "--user=root"]
options = ["--default-character-set=utf8mb4", "--raw", "--skip-column-names"]
lines = subprocess.check_output([*client, *options, "--execute", QUERY]).splitlines()
print(json.dumps([json.loads(line) for line in lines], ensure_ascii=False))

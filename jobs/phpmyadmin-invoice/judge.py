"""judge.py DATA: prints the invoices that are new or changed since the start. The server must be running."""

import json
import subprocess
import sys

QUERY = """
SELECT JSON_OBJECT('number', nummer, 'supplier', lieferant, 'due', faellig, 'amount', CAST(betrag AS CHAR),
                   'payment', zahlart, 'note', notiz)
FROM (SELECT * FROM firma.rechnungen EXCEPT SELECT * FROM seed.rechnungen) AS changed
"""

client = ["mariadb", "--no-defaults", f"--socket={sys.argv[1]}/db.sock", "--user=root"]
options = ["--default-character-set=utf8mb4", "--raw", "--skip-column-names"]
lines = subprocess.check_output([*client, *options, "--execute", QUERY]).splitlines()
print(json.dumps([json.loads(line) for line in lines], ensure_ascii=False))

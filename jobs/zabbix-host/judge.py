"""judge.py DATA: print the hosts that were added to the running Zabbix, as its API gives them."""

import json
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

SEEDED = {"Zabbix server", "hq-gateway", "lyon-nas-10"}
URL = f"http://127.0.0.1:{Path(sys.argv[1], 'port').read_text().strip()}/api_jsonrpc.php"
PASSWORD = json.loads(Path(__file__).with_name("job.json").read_text())["env"]["PASSWORD"]


def call(method, token, **params):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params, "auth": token})
    request = Request(URL, body.encode(), {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request) as response:
        return json.load(response)["result"]


hosts = call(
    "host.get",
    call("user.login", None, username="Admin", password=PASSWORD),
    output=["host", "description"],
    selectParentTemplates=["name"],
    selectGroups=["name"],
    selectInterfaces=["ip", "type"],
    selectTags=["tag", "value"],
)
records = [
    {
        "host": host["host"],
        "template": "|".join(template["name"] for template in host["parentTemplates"]),
        "group": "|".join(group["name"] for group in host["groups"]),
        "ip": "|".join(one["ip"] if one["type"] == "1" else "(not an agent)" for one in host["interfaces"]),
        "description": host["description"],
        "owner": "|".join(tag["value"] if tag["tag"] == "owner" else "(another tag)" for tag in host["tags"]),
    }
    for host in hosts
    if host["host"] not in SEEDED
]
print(json.dumps(records, ensure_ascii=False))

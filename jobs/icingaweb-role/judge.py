"""judge.py DATA: prints the roles that differ from the seed data."""

import configparser
import json
import re
import sys
from pathlib import Path


def roles(folder):
    ini = configparser.ConfigParser(interpolation=None)
    ini.read(folder / "config" / "roles.ini", encoding="utf-8")

    def value(role, key):
        # Icinga Web quotes each value, and puts a backslash before a quote inside it.
        return re.sub(r"\\(.)", r"\1", ini[role].get(key, '""')[1:-1])

    return [
        {"role": role, "unrestricted": "yes" if value(role, "unrestricted") == "1" else "no"}
        | {key: value(role, key) for key in ("parent", "users", "groups")}
        # No row asks for a permission, so a role that gains one matches no row.
        | ({"role": f"{role}, with permissions"} if value(role, "permissions") else {})
        for role in ini.sections()
    ]


seed = roles(Path(__file__).resolve().parents[1] / "apps" / "icingaweb")
print(json.dumps([role for role in roles(Path(sys.argv[1])) if role not in seed]))

#!/bin/bash
# Usage: serve.sh PORT DATA. Serves a register of contracts made with Flask-Admin.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
port=$1
mkdir -p "$2"
data=$(cd "$2" && pwd)
rm -f "$data"/contracts*.db
exec "$CACHE/flaskadmin-1.6.1/bin/python" "$here/app.py" "$port" "$data"

#!/bin/bash
# serve.sh PORT DATA: a facilities help desk in Trac. It is an intranet site with no login.
set -euo pipefail
bin=${CACHE:?}/trac-1.6/bin
mkdir -p "$2"
rm -rf "$2/desk" "$2/seed.db"
"$bin/python" "$(dirname "$0")/seed.py" "$(realpath "$2")/desk"
cp "$2/desk/db/trac.db" "$2/seed.db" # judge.py compares with this.
exec "$bin/tracd" --single-env --hostname 127.0.0.1 --port "$1" "$2/desk"

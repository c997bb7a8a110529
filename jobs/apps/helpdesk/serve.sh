#!/bin/bash
# Usage: serve.sh PORT DATA
set -eu
venv="$CACHE/helpdesk-2.3.3"
mkdir -p "$2"
rm -f "$2"/helpdesk.db*
cp "$venv/empty.db" "$2/helpdesk.db"
DATA=$(cd "$2" && pwd) DJANGO_SETTINGS_MODULE=settings exec "$venv/bin/python" -B "$(dirname "$0")/server.py" "$1"

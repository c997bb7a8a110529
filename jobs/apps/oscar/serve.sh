#!/bin/bash
# Usage: serve.sh PORT DATA
set -eu
venv="$CACHE/oscar-4.1"
mkdir -p "$2"
rm -f "$2"/oscar.db*
cp "$venv/empty.db" "$2/oscar.db"
DATA=$(cd "$2" && pwd) DJANGO_SETTINGS_MODULE=settings exec "$venv/bin/python" -B "$(dirname "$0")/server.py" "$1"

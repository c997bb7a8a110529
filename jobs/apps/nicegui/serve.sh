#!/bin/sh
# Usage: serve.sh PORT DATA
set -eu
app=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2"
cd "$2"
exec "$CACHE/nicegui-3.19.0/bin/python" "$app/main.py" "$1"

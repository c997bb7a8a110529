#!/bin/bash
# Usage: serve.sh PORT DATA
set -eu
mkdir -p "$2"
rm -f "$2"/money.db*
exec "$CACHE/ihatemoney-7.2.1/bin/python" "$(dirname "$0")/server.py" "$1" "$(cd "$2" && pwd)"

#!/bin/sh
# Usage: serve.sh PORT DATA
set -eu
mkdir -p "$2"
exec python3 "$(dirname "$0")/server.py" "$1" "$2" "$CACHE/openui5-1.136.20/dist"

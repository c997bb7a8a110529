#!/bin/sh
# Usage: serve.sh PORT DATA
set -eu
mkdir -p "$2"
exec python3 "$(dirname "$0")/server.py" "$1" "$2" "$CACHE/elementplus-2.14.9/node_modules"

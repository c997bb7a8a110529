#!/bin/bash
# Usage: serve.sh PORT DATA
set -eu
mkdir -p "$2"
exec python3 "$(dirname "$0")/server.py" "$1" "$2" "$CACHE/jqueryui-1.13.3/node_modules"

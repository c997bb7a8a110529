#!/bin/bash
# Usage: serve.sh PORT DATA. Serves an equipment register made with Shoelace.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
port=$1
mkdir -p "$2"
data=$(cd "$2" && pwd)
exec python3 "$here/server.py" "$port" "$data" "$CACHE/shoelace-2.20.1/public"

#!/bin/bash
# Usage: serve.sh PORT DATA. Serves a training calendar made with PrimeVue.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
port=$1
mkdir -p "$2"
data=$(cd "$2" && pwd)
exec python3 "$here/server.py" "$port" "$data" "$CACHE/primevue-4.3.9/public"

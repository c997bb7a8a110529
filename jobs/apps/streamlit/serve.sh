#!/bin/bash
# Usage: serve.sh PORT DATA. Serves a Streamlit form for expense claims.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
port=$1
mkdir -p "$2"
data=$(cd "$2" && pwd)
: > "$data/claims.jsonl"
cd "$data"
exec "$CACHE/streamlit-1.41.1/bin/streamlit" run "$here/app.py" --server.address 127.0.0.1 --server.port "$port" \
  --server.headless true --server.fileWatcherType none --browser.gatherUsageStats false \
  --client.toolbarMode minimal --theme.base light -- "$data/claims.jsonl"

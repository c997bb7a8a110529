#!/bin/bash
# serve.sh PORT DATA
set -euo pipefail
mkdir -p "$2"
exec python3 "$(dirname "$0")/server.py" "$1" "$2" "${CACHE:?}/mantine-8.3.8-page/public"

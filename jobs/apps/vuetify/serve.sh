#!/bin/bash
# serve.sh PORT DATA
set -euo pipefail
mkdir -p "$2"
exec python3 "$(dirname "$0")/server.py" "$1" "$2" "${CACHE:?}/vuetify-3.13.8-page/public"

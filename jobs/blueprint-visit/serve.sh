#!/bin/sh
# serve.sh PORT DATA: serves the page that install.sh built, on fresh records.
apps="$(dirname "$0")/../apps"
PYTHONPATH="$apps" exec python3 -B "$apps/blueprint/server.py" "$1" "$2" "${CACHE:?}/blueprint-6.20.0/public"

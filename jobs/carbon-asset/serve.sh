#!/bin/sh
# serve.sh PORT DATA: serves the page that install.sh built, on fresh records.
apps="$(dirname "$0")/../apps"
PYTHONPATH="$apps" exec python3 -B "$apps/carbon/server.py" "$1" "$2" "${CACHE:?}/carbon-1.117.0/public"

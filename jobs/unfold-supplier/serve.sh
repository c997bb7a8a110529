#!/bin/sh
# serve.sh PORT DATA: serves the purchasing site on a fresh database.
apps="$(dirname "$0")/../apps"
PYTHONPATH="$apps" exec "${CACHE:?}/unfold-0.91.0/bin/python" -B "$apps/unfold/app.py" "$1" "$2"

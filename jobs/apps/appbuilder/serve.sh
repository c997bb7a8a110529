#!/bin/bash
# serve.sh PORT DATA: an equipment register made with Flask-AppBuilder's generated pages.
set -euo pipefail
mkdir -p "$2"
rm -f "$2/assets.db"
exec "${CACHE:?}/appbuilder-5.0.2/bin/python" "$(dirname "$0")/app.py" "$1" "$(realpath "$2")/assets.db"

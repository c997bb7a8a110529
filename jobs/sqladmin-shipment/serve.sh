#!/bin/sh
# serve.sh PORT DATA: serves the dispatch office on a fresh database.
exec "${CACHE:?}/sqladmin-0.32.0/bin/python" -B "$(dirname "$0")/../apps/sqladmin/app.py" "$1" "$2"

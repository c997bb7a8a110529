#!/bin/sh
# Usage: serve.sh PORT DATA
set -eu
home="$CACHE/wagtail-7.0.10"
mkdir -p "$2"
cp "$home/site/wagtail.db" "$2/wagtail.db"
export DATA="$2" PYTHONPATH="$home/site" DJANGO_SETTINGS_MODULE=settings
exec "$home/bin/python" "$(dirname "$0")/server.py" "$1"

#!/bin/sh
# Installs NiceGUI in a virtual environment of its own.
set -eu
home="$CACHE/nicegui-3.19.0"
[ -e "$home/built" ] && exit 0
python3 -m venv "$home"
"$home/bin/pip" install --quiet nicegui==3.19.0
touch "$home/built"

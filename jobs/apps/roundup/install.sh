#!/bin/bash
# Puts Roundup in a virtual environment of its own under $CACHE.
set -eu
venv="$CACHE/roundup-2.4.0"
[ -e "$venv/complete" ] && exit 0
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet roundup==2.4.0
touch "$venv/complete"

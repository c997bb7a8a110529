#!/bin/bash
# Puts Streamlit in a virtual environment of its own under $CACHE.
set -eu
venv="$CACHE/streamlit-1.41.1"
[ -e "$venv/complete" ] && exit 0
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet streamlit==1.41.1
touch "$venv/complete"

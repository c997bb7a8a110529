#!/bin/bash
# Installs I Hate Money in a virtual environment of its own.
set -eu
venv="$CACHE/ihatemoney-7.2.1"
[ -e "$venv/installed" ] && exit
python3 -m venv "$venv"
"$venv/bin/pip" install -q ihatemoney==7.2.1 waitress==3.0.2
touch "$venv/installed"

#!/bin/bash
# Installs django-oscar in a virtual environment, and migrates an empty database once, which is slow.
set -eu
venv="$CACHE/oscar-4.1"
[ -e "$venv/empty.db" ] && exit
python3 -m venv "$venv"
"$venv/bin/pip" install -q Django==5.2.20 waitress==3.0.2 \
  django-oscar==4.1 django-treebeard==4.7.1 sorl-thumbnail==12.11.0
rm -f "$venv/oscar.db"
DATA=$venv PYTHONPATH=$(dirname "$0") "$venv/bin/python" -B -m django migrate -v 0 --settings settings
mv "$venv/oscar.db" "$venv/empty.db"

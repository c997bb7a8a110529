#!/bin/bash
# Puts Flask-Admin in a virtual environment of its own under $CACHE.
set -eu
venv="$CACHE/flaskadmin-1.6.1"
[ -e "$venv/complete" ] && exit 0
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet Flask-Admin==1.6.1 Flask==3.0.3 Werkzeug==3.0.6 WTForms==3.1.2 \
  Flask-SQLAlchemy==3.1.1 SQLAlchemy==2.0.36
touch "$venv/complete"

#!/bin/bash
# Installs django-helpdesk in a virtual environment, and migrates an empty database once, which is slow.
set -eu
venv="$CACHE/helpdesk-2.3.3"
[ -e "$venv/empty.db" ] && exit
python3 -m venv "$venv"
"$venv/bin/pip" install -q Django==5.2.20 waitress==3.0.2 \
  django-helpdesk==2.3.3 packaging==26.4
rm -f "$venv/helpdesk.db"
DATA=$venv PYTHONPATH=$(dirname "$0") "$venv/bin/python" -B -m django migrate -v 0 --settings settings
mv "$venv/helpdesk.db" "$venv/empty.db"

#!/bin/bash
# Installs Flask-AppBuilder 5.0.2 in a virtual environment of its own.
set -euo pipefail
home=${CACHE:?}/appbuilder-5.0.2
[ -e "$home/installed" ] && exit
python3 -m venv "$home"
"$home/bin/pip" install -q Flask-AppBuilder==5.0.2 Flask==3.1.3 Flask-SQLAlchemy==3.1.1 SQLAlchemy==2.0.43 \
    WTForms==3.2.1 Flask-WTF==1.2.2 Werkzeug==3.1.9 marshmallow-sqlalchemy==1.4.2 SQLAlchemy-Utils==0.42.0
touch "$home/installed"

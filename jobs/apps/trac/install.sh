#!/bin/bash
# Installs Trac 1.6 in a virtual environment of its own.
set -euo pipefail
home=${CACHE:?}/trac-1.6
[ -e "$home/installed" ] && exit
python3 -m venv "$home"
"$home/bin/pip" install -q Trac==1.6 Jinja2==3.1.6 Babel==2.19.0 setuptools==65.5.0
touch "$home/installed"

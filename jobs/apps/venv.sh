#!/bin/sh
# venv.sh NAME REQUIREMENT...: makes the Python environment $CACHE/NAME, unless it already holds these requirements.
set -eu
venv="${CACHE:?}/$1"
shift
[ "$(cat "$venv/installed" 2>/dev/null)" = "$*" ] && exit 0
python3 -m venv --clear "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
echo "$*" > "$venv/installed"

#!/bin/sh
# serve.sh PORT DATA: serves a new project made from Mezzanine's own template.
set -eu
apps=$(cd "$(dirname "$0")/../apps" && pwd)
bin="${CACHE:?}/mezzanine-6.1.1/bin"
mkdir -p "$2"
cd "$2"
rm -rf intranet
"$bin/mezzanine-project" intranet
cd intranet
cp "$apps/mezzanine/local_settings.py" intranet/
PYTHONPATH="$apps:$PWD" exec "$bin/python" -B "$apps/mezzanine/start.py" "$1"

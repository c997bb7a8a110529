#!/bin/bash
# Usage: serve.sh PORT DATA. Serves Roundup's classic tracker, as an office's help desk.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
port=$1
mkdir -p "$2"
data=$(cd "$2" && pwd)
bin="$CACHE/roundup-2.4.0/bin"
tracker="$data/tracker"
rm -rf "$tracker"

# Mail goes to a file, so that Roundup needs no mail server.
options="tracker_web=http://127.0.0.1:$port/desk/,tracker_name=Office desk,mail_domain=example.com"
options+=",mail_host=localhost,mail_debug=$tracker/mail.txt,password_pbkdf2_default_rounds=10000"
"$bin/roundup-admin" -i "$tracker" install classic sqlite "$options"
"$bin/roundup-admin" -i "$tracker" initialise Unused-admin-90
"$bin/python" "$here/seed.py" "$tracker"
exec "$bin/python" "$here/server.py" "$tracker" "$port"

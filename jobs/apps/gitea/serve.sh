#!/bin/bash
# Usage: serve.sh PORT DATA. Seeds a new Gitea over a Unix socket, then starts it again on PORT.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
port=$1
rm -rf "$2/gitea"
mkdir -p "$2/gitea"
cd "$2/gitea"
export PATH="$CACHE/gitea-1.25.5/bin:$PATH" GITEA_WORK_DIR=$PWD HOME=$PWD

configure() { # PROTOCOL ADDRESS
  cat > app.ini <<INI
APP_NAME = Northwind Office
RUN_USER = $(id -un)
; Test machines are often containers whose only user is root.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
PROTOCOL = $1
HTTP_ADDR = $2
HTTP_PORT = $port
ROOT_URL = http://127.0.0.1:$port/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = $PWD/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
REQUIRE_SIGNIN_VIEW = true
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
INI
}

configure http+unix seed.sock
gitea -c "$PWD/app.ini" migrate
gitea -c "$PWD/app.ini" admin user create --admin --username frontdesk --password Lantern-58-quay \
  --email frontdesk@example.org --must-change-password=false
gitea -c "$PWD/app.ini" web &
seeder=$!
python3 "$here/seed.py" seed.sock
kill -KILL $seeder
wait $seeder || true
configure http 127.0.0.1
exec gitea -c "$PWD/app.ini" web

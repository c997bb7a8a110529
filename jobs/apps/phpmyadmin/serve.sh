#!/bin/bash
# serve.sh PORT DATA: phpMyAdmin in German, on a fresh private database.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2"
data=$(cd "$2" && pwd)
export JOB_DATA=$data

. "$here/../mariadb/start.sh"
sql <"$here/seed.sql"
PHP_CLI_SERVER_WORKERS=4 exec php -d session.save_path="$data/tmp" -S "127.0.0.1:$1" -t "${CACHE:?}/phpmyadmin"

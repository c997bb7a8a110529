#!/bin/bash
# serve.sh PORT DATA: a fresh WordPress site on a private database.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2"
data=$(cd "$2" && pwd)
site=${CACHE:?}/wordpress
export JOB_PORT=$1 JOB_DATA=$data

. "$here/../mariadb/start.sh"
sql -e 'CREATE DATABASE wordpress'
php "$here/seed.php" "$site"
PHP_CLI_SERVER_WORKERS=4 exec php -S "127.0.0.1:$1" -t "$site"

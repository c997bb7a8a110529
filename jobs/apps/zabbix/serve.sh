#!/bin/bash
# serve.sh PORT DATA: the Zabbix frontend under PHP's own server, on a private MariaDB with no TCP port.
set -euo pipefail
home=${CACHE:?}/zabbix-6.0.14
mkdir -p "$2"
data=$(realpath "$2")
rm -rf "$data/db" "$data/db.sock"
cp -r "$home/db" "$data/db"
echo "$1" >"$data/port" # For judge.py, which asks Zabbix's API.

cat >"$data/zabbix.conf.php" <<'PHP'
<?php
$DB = ['TYPE' => 'MYSQL', 'SERVER' => 'localhost', 'PORT' => '0', 'DATABASE' => 'zabbix', 'USER' => 'root',
    'PASSWORD' => '', 'DOUBLE_IEEE754' => true];
$IMAGE_FORMAT_DEFAULT = IMAGE_FORMAT_PNG;
PHP

mariadbd --no-defaults --datadir="$data/db" --user="$(id -un)" --skip-networking --socket="$data/db.sock" \
    --innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=0 &
until mariadb --no-defaults --socket="$data/db.sock" --user=root -e 'SELECT 1' &>/dev/null; do kill -0 $!; sleep 0.2; done

# Zabbix shows an error on every page unless the locale en_US exists. C.utf8 stands in for it.
mkdir -p "$data/locales"
ln -sfn /usr/lib/locale/C.utf8 "$data/locales/en_US"

export LOCPATH=$data/locales ZABBIX_CONF=$data/zabbix.conf.php PHP_CLI_SERVER_WORKERS=3
exec php -d mysqli.default_socket="$data/db.sock" -d date.timezone=UTC -d opcache.enable_cli=1 -d memory_limit=256M \
    -d post_max_size=16M -d max_execution_time=300 -d max_input_time=300 -S "127.0.0.1:$1" -t "$home/web"

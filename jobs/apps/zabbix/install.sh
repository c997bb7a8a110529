#!/bin/bash
# Installs the Zabbix 6.0 frontend from Debian 12, and builds a seeded MariaDB data folder that serve.sh copies.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
home=${CACHE:?}/zabbix-6.0.14

wanted=(zabbix-frontend-php php-cli php-mysql mariadb-server-core mariadb-client-core)
if ! dpkg -s "${wanted[@]}" &>/dev/null; then
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends \
        'zabbix-frontend-php=1:6.0.14*' "${wanted[@]:1}"
fi
cmp -s "$here/seed.sql" "$home/seed.sql" && exit
rm -rf "$home"
mkdir -p "$home"
cd "$home"

# Debian's frontend reads its settings from /etc. This copy reads the file that ZABBIX_CONF names.
cp -rL /usr/share/zabbix web
sed -i 's/\$configFile = CConfigFile::CONFIG_FILE_PATH;/$configFile = getenv("ZABBIX_CONF");/' \
    web/include/classes/core/ZBase.php

# The schema comes in the server's package. The server is not needed, so the package is only unpacked.
apt-get download 'zabbix-server-mysql=1:6.0.14*'
dpkg -x zabbix-server-mysql_*.deb package
options=(--no-defaults --datadir="$home/db" --user="$(id -un)" --innodb-log-file-size=16M)
mariadb-install-db "${options[@]}" --auth-root-authentication-method=normal --skip-test-db >/dev/null
mariadbd "${options[@]}" --skip-networking --socket="$home/db.sock" --innodb-flush-log-at-trx-commit=0 &
database=$!
trap 'kill $database; wait' EXIT
until [ -S db.sock ]; do kill -0 $database; sleep 0.2; done
{
    echo 'CREATE DATABASE zabbix CHARACTER SET utf8mb4 COLLATE utf8mb4_bin; USE zabbix;'
    zcat package/usr/share/zabbix-server-mysql/{schema,images,data}.sql.gz
    cat "$here/seed.sql"
} | mariadb --no-defaults --socket=db.sock --user=root --default-character-set=utf8mb4
rm -r package zabbix-server-mysql_*.deb
cp "$here/seed.sql" . # Marks the install as complete, and as made from this seed.

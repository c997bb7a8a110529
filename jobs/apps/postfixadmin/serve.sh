#!/bin/bash
# serve.sh PORT DATA: PostfixAdmin in German, on SQLite. No mail server is involved.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2"
cd "$2"
rm -rf web logins mail.db seed.json

# PostfixAdmin keeps its settings and compiled templates beside its code, so each start gets a copy.
cp -r /usr/share/postfixadmin web
rm web/config.inc.php web/config.local.php web/templates_c
mkdir web/templates_c logins
touch mail.db
grep -v "require_once('dbconfig.inc.php')" /etc/postfixadmin/config.inc.php |
    sed '1a $dbtype = $dbuser = $dbpass = $dbname = $dbport = "";' >web/config.inc.php
cp "$here/config.local.php" web/

php -d session.save_path="$PWD/logins" web/public/upgrade.php >/dev/null
php "$here/seed.php"
PHP_CLI_SERVER_WORKERS=3 exec php -d session.save_path="$PWD/logins" -S "127.0.0.1:$1" -t web/public

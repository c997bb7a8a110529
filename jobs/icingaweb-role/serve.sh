#!/bin/sh
# serve.sh PORT DATA: serves Debian's Icinga Web with a fresh configuration folder, which also holds the roles.
set -eu
app=$(cd "$(dirname "$0")/../apps/icingaweb" && pwd)
mkdir -p "$2"
data=$(cd "$2" && pwd)
rm -rf "$data/config" "$data/tmp" "$data/preferences.db"
mkdir "$data/tmp"
cp -r "$app/config" "$data/"
# The role form lists every module, so others that may be installed are kept out of sight.
mkdir "$data/config/available"
for module in migrate setup translation; do cp -rL "/usr/share/icingaweb2/modules/$module" "$data/config/available/"; done
sed -i "/^\[global\]/a module_path = \"$data/config/available\"" "$data/config/config.ini"
printf '[preferences]\ntype = "db"\ndb = "sqlite"\ndbname = "%s"\n' "$data/preferences.db" > "$data/config/resources.ini"
php -r '(new PDO("sqlite:$argv[1]"))->exec($argv[2]);' "$data/preferences.db" \
    'CREATE TABLE icingaweb_user_preference (username, section, name, value, ctime, mtime)'
export ICINGAWEB_CONFIGDIR="$data/config" ICINGAWEB_STORAGEDIR="$data/tmp" TMPDIR="$data/tmp"
export REMOTE_USER=itdesk PHP_CLI_SERVER_WORKERS=3
exec php -d session.save_path="$data/tmp" -S "127.0.0.1:$1" -t /usr/share/icingaweb2/public "$app/router.php"

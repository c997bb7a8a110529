#!/bin/bash
# Usage: serve.sh PORT DATA. Serves Shaarli in French, with a small library of documents.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
port=$1
mkdir -p "$2"
data=$(cd "$2" && pwd)
site="$data/shaarli"
rm -rf "$site"
mkdir -p "$site"/{www,data,tmp,cache,pagecache,sessions}

# Debian fixes the place of the settings in the code, so each server gets an index.php that names its own.
ln -s /usr/share/shaarli/* "$site/www/"
rm "$site/www/index.php"
sed "s|new ConfigManager()|new ConfigManager('$site/data/config')|" /usr/share/shaarli/index.php > "$site/www/index.php"
php "$here/seed.php" "$site"

# Shaarli would fetch a bookmark's page for a title or thumbnail; with these options it cannot.
cd "$site/www"
PHP_CLI_SERVER_WORKERS=2 exec php -d session.save_path="$site/sessions" -d display_errors=0 \
  -d allow_url_fopen=0 -d disable_functions=curl_init -S "127.0.0.1:$port" -t . "$here/router.php"

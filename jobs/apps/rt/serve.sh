#!/bin/sh
# Usage: serve.sh PORT DATA
set -eu
app=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2"
cd "$2"
rm -rf rt.db seed.db mason logins
mkdir mason logins
export RT_PORT="$1" RT_DATA="$PWD" RT_SITE_CONFIG="$app/RT_SiteConfig.pm" RT_SITE_CONFIG_DIR="$PWD/no-further-settings"

rt-setup-database-5 --action init --dba-password ''
rt-setup-database-5 --action insert --dba-password '' --datafile "$app/seed.pl"
cp rt.db seed.db  # The judges compare with this copy.

exec /usr/share/request-tracker5/libexec/rt-server --listen "127.0.0.1:$1" --max-workers 3 --max-reqs-per-child 10000

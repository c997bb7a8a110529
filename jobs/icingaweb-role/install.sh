#!/bin/sh
# Installs Icinga Web as Debian 12 ships it.
set -eu
dpkg -s icingaweb2 php-cli php-sqlite3 >/dev/null 2>&1 && exit 0
DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends \
    'icingaweb2=2.11.4-*' php-cli php-sqlite3

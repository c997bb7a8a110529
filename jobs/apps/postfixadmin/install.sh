#!/bin/bash
# Installs PostfixAdmin 3.3.13 from Debian 12. serve.sh makes its own database, so Debian's is declined.
set -euo pipefail
dpkg -s postfixadmin php-cli php-sqlite3 &>/dev/null && exit
echo 'postfixadmin postfixadmin/dbconfig-install boolean false' | debconf-set-selections
DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends \
    'postfixadmin=3.3.13*' php-cli php-sqlite3

#!/bin/bash
# Shaarli 0.12.1, as Debian 12 ships it. PHP's own web server runs it.
set -eu
packages=(shaarli php-cli php-mbstring)
if ! dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>&1 | grep -qvx installed; then exit 0; fi
export DEBIAN_FRONTEND=noninteractive
apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends 'shaarli=0.12.1*' php-cli php-mbstring

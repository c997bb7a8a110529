#!/bin/bash
# Installs Roundcube and the Dovecot IMAP server from Debian. No system service is used.
set -eu
packages=(roundcube-core roundcube-sqlite3 php-cli dovecot-imapd)
if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>/dev/null | grep -cx installed)" != ${#packages[@]} ]; then
  echo 'roundcube-core roundcube/dbconfig-install boolean false' | debconf-set-selections
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "${packages[@]}"
fi

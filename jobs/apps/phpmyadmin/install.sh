#!/bin/bash
# Installs phpMyAdmin and MariaDB's programs from Debian. No system service is used.
set -eu
packages=(phpmyadmin php-cli php-mysql mariadb-server-core mariadb-client)
if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>/dev/null | grep -cx installed)" != ${#packages[@]} ]; then
  echo 'phpmyadmin phpmyadmin/dbconfig-install boolean false' | debconf-set-selections
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "${packages[@]}"
fi

# Debian's build reads its settings from /etc only, so the jobs run a copy that looks beside itself.
site=${CACHE:?}/phpmyadmin
if [ ! -d "$site" ]; then
  mkdir -p "$CACHE"
  rm -rf "$site.part"
  cp -rL /usr/share/phpmyadmin "$site.part"
  sed -i "s|'/etc/phpmyadmin/config.inc.php'|ROOT_PATH . 'config.inc.php'|" "$site.part/libraries/vendor_config.php"
  mv "$site.part" "$site"
fi
cp "$(dirname "$0")/config.inc.php" "$site/"

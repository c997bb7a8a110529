#!/bin/bash
# Installs WordPress and MariaDB's programs from Debian. No system service is used.
set -eu
packages=(wordpress wordpress-theme-twentytwentythree php-cli php-mysql mariadb-server-core mariadb-client)
if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>/dev/null | grep -cx installed)" != ${#packages[@]} ]; then
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "${packages[@]}"
fi

# Debian's wp-config.php reads /etc/wordpress only, so the jobs run a copy that has their own.
site=${CACHE:?}/wordpress
if [ ! -d "$site" ]; then
  mkdir -p "$CACHE"
  rm -rf "$site.part"
  cp -rL /usr/share/wordpress "$site.part"
  mv "$site.part" "$site"
fi
mkdir -p "$site/wp-content/mu-plugins"
cp "$(dirname "$0")/wp-config.php" "$site/"
cp "$(dirname "$0")/offline.php" "$site/wp-content/mu-plugins/"

#!/bin/bash
# serve.sh PORT DATA: Roundcube on a fresh SQLite database, with a private IMAP server and an empty mailbox.
# Run it as root, which Dovecot needs.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2"
data=$(cd "$2" && pwd)
rm -rf "$data"/{config,tmp,imap.sock} "$data"/roundcube.db*
mkdir "$data"/{config,tmp}

cp "$here/config.inc.php" /etc/roundcube/{defaults.inc.php,mimetypes.php} "$data/config/"
python3 "$here/seed.py" "$data"

# Dovecot's workers drop root and may then be unable to enter DATA, so their sockets and the empty mailbox go in $CACHE.
run=${CACHE:?}/dovecot/$1
rm -rf "$run"
install -d -m 755 "$CACHE/dovecot" "$run"
install -d -o nobody "$run/mail"
cat >"$data/dovecot.conf" <<CONF
base_dir = $run
state_dir = $run
log_path = $data/tmp/dovecot.log
protocols = imap
ssl = no
disable_plaintext_auth = no
mail_location = maildir:~
passdb {
  driver = static
  args = password=calm-Plover-6142
}
userdb {
  driver = static
  args = uid=nobody gid=nogroup home=$run/mail
}
service imap-login {
  inet_listener imap {
    port = 0
  }
  unix_listener $data/imap.sock {
  }
}
CONF
/usr/sbin/dovecot -F -c "$data/dovecot.conf" &
imap_pid=$!
until [ -S "$data/imap.sock" ]; do
  kill -0 "$imap_pid"
  sleep 0.1
done

export JOB_DATA=$data ROUNDCUBE_CONFIG_DIR=$data/config
PHP_CLI_SERVER_WORKERS=4 exec php -S "127.0.0.1:$1" -t /var/lib/roundcube/public_html

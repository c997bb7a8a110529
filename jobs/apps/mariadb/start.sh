# Sourced by a serve.sh that has set $data. Starts an empty MariaDB on $data/db.sock, with no TCP port,
# and defines `sql`, a client for it. The server stays in the caller's process group.
rm -rf "$data/db" "$data/db.sock" "$data/tmp"
mkdir -p "$data/tmp"
db_options=(--no-defaults --datadir="$data/db" --tmpdir="$data/tmp" --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0)
mariadb-install-db "${db_options[@]}" --auth-root-authentication-method=normal --skip-test-db >"$data/db.log" 2>&1
/usr/sbin/mariadbd "${db_options[@]}" --user="$(id -un)" --socket="$data/db.sock" --skip-networking \
  --character-set-server=utf8mb4 >>"$data/db.log" 2>&1 &
db_pid=$!

sql() { mariadb --no-defaults --socket="$data/db.sock" --user=root --default-character-set=utf8mb4 "$@"; }

until sql -e 'SELECT 1' >/dev/null 2>&1; do
  kill -0 "$db_pid" || { cat "$data/db.log" >&2; exit 1; }
  sleep 0.1
done

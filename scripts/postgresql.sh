# shellcheck shell=bash
# A throw-away PostgreSQL server on a free loopback port, for tests and benchmarks. Source this
# after scripts/setup.sh.

# Runs one of the server's programs, which refuse to run as root.
postgresql_run() {
  local programs as_owner=()
  programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort --version-sort | tail -n 1)
  ((EUID != 0)) || as_owner=(setpriv --reuid postgres --regid postgres --clear-groups)
  env --chdir / PATH="$programs:$PATH" "${as_owner[@]}" "$@"
}

# postgresql_control start|stop|restart [OPTION OF pg_ctl]...
postgresql_control() {
  postgresql_run pg_ctl --silent --wait --timeout 120 --pgdata "$POSTGRESQL_FOLDER/data" \
    --log "$POSTGRESQL_FOLDER/log" "$@"
}

# postgresql_start [-c SETTING=VALUE]...
# Exports POSTGRESQL_URL, which names no database, POSTGRESQL_PORT and POSTGRESQL_FOLDER.
postgresql_start() {
  need postgresql python3
  local password setting
  password=$(python3 -c 'import secrets; print(secrets.token_hex(12))')
  POSTGRESQL_FOLDER=$(mktemp --directory /tmp/hearth-postgresql.XXXXXX)
  echo "$password" >"$POSTGRESQL_FOLDER/password"
  ((EUID != 0)) || chown -R postgres: "$POSTGRESQL_FOLDER"
  postgresql_run initdb --pgdata "$POSTGRESQL_FOLDER/data" --username hearth --no-sync \
    --auth md5 --pwfile "$POSTGRESQL_FOLDER/password" --encoding UTF8 --no-locale >/dev/null ||
    return
  POSTGRESQL_PORT=$(free_port)
  for setting in "port=$POSTGRESQL_PORT" listen_addresses=127.0.0.1 unix_socket_directories= \
    fsync=off "$@"; do
    [[ $setting == -c ]] || echo "${setting%%=*} = '${setting#*=}'"
  done >>"$POSTGRESQL_FOLDER/data/postgresql.conf"
  POSTGRESQL_URL=postgresql://hearth:$password@127.0.0.1:$POSTGRESQL_PORT
  export POSTGRESQL_URL POSTGRESQL_PORT POSTGRESQL_FOLDER
  postgresql_control start || {
    cat "$POSTGRESQL_FOLDER/log" >&2
    return 1
  }
}

# Creates the database of this name, and prints its URL.
postgresql_database() {
  postgresql_run createdb --maintenance-db "$POSTGRESQL_URL/postgres" -- "$1" &&
    echo "$POSTGRESQL_URL/$1"
}

# Stops the server if it runs, and removes its files.
postgresql_stop() {
  [[ -d ${POSTGRESQL_FOLDER-} ]] || return 0
  [[ ! -f $POSTGRESQL_FOLDER/data/postmaster.pid ]] || postgresql_control stop --mode immediate
  rm -rf "$POSTGRESQL_FOLDER"
}

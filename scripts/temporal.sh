# shellcheck shell=bash disable=SC2154
# A throw-away Temporal development server on a free loopback port, for tests and benchmarks. Source
# this after scripts/setup.sh.

# Runs Temporal's own command line against the server.
temporal_cli() {
  TEMPORAL_VERSION_CHECK_DISABLED=1 "$conda/temporal/bin/temporal" "$@" \
    --disable-config-file --disable-config-env --address "$TEMPORAL_ADDRESS"
}

# temporal_launch [OPTION OF start-dev]...: starts the server, with whatever state it has.
temporal_launch() {
  TEMPORAL_VERSION_CHECK_DISABLED=1 "$conda/temporal/bin/temporal" server start-dev --headless \
    --ip 127.0.0.1 --port "${TEMPORAL_ADDRESS##*:}" --db-filename "$TEMPORAL_FOLDER/state.db" \
    --sqlite-pragma journal_mode=WAL --sqlite-pragma synchronous=OFF \
    --dynamic-config-value frontend.enableServerVersionCheck=false "$@" \
    </dev/null >"$TEMPORAL_FOLDER/log" 2>&1 &
  echo $! >"$TEMPORAL_FOLDER/pid"
  disown $!
  local deadline=$((SECONDS + 120))
  until grep -q "Server: .*:${TEMPORAL_ADDRESS##*:}" "$TEMPORAL_FOLDER/log" 2>/dev/null; do
    if ((SECONDS > deadline)) || ! kill -0 $! 2>/dev/null; then
      cat "$TEMPORAL_FOLDER/log" >&2
      return 1
    fi
    sleep 0.1
  done
}

# temporal_start [OPTION OF start-dev]...: exports TEMPORAL_ADDRESS and TEMPORAL_FOLDER.
temporal_start() {
  need_conda temporal temporalio-cli=1.7
  TEMPORAL_FOLDER=$(mktemp --directory /tmp/hearth-temporal.XXXXXX)
  TEMPORAL_ADDRESS=127.0.0.1:$(free_port)
  export TEMPORAL_ADDRESS TEMPORAL_FOLDER
  temporal_launch "$@"
}

# Kills the server if it runs, and keeps its state.
temporal_kill() {
  [[ -f ${TEMPORAL_FOLDER-}/pid ]] || return 0
  local pid
  pid=$(<"$TEMPORAL_FOLDER/pid")
  rm "$TEMPORAL_FOLDER/pid" "$TEMPORAL_FOLDER/log"
  kill -KILL "$pid" 2>/dev/null || true
  while (: <>"/dev/tcp/${TEMPORAL_ADDRESS/://}") 2>/dev/null; do sleep 0.05; done
}

# Kills the server, and removes its files.
temporal_stop() {
  temporal_kill
  [[ ! -d ${TEMPORAL_FOLDER-} ]] || rm -rf "$TEMPORAL_FOLDER"
}

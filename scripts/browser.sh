# shellcheck shell=bash disable=SC2154
# The tools that check and drive the page of `hearth ui`. Source this after scripts/setup.sh.

# Installs Node.js and the packages of ui/package.json beside it, and puts them on PATH.
need_node() {
  need_conda nodejs 'nodejs=22' # Debian 12's is too old for Playwright
  local ui tools=$conda/nodejs/tools
  ui=$(dirname "${BASH_SOURCE[0]}")/../ui
  export PATH=$tools/node_modules/.bin:$conda/nodejs/bin:$PATH NODE_PATH=$tools/node_modules
  ! cmp --quiet "$ui/package-lock.json" "$tools/installed" || return 0
  mkdir -p "$tools"
  cp "$ui"/package{,-lock}.json "$tools"
  npm ci --prefix "$tools" --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel error >&2 &&
    cp "$ui/package-lock.json" "$tools/installed"
}

need_browser() {
  need chromium-headless-shell fonts-dejavu-core graphviz
  need_node
}

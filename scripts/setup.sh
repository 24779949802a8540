# shellcheck shell=bash disable=SC2034
# Shared by the scripts, which source it from the top of the tree.

# What it takes to build hearth, run it and look into its database.

toolchain=(autoconf automake gcc libc6-dev make pkgconf sqlite3 tzdata
  libglib2.0-dev libgmp-dev libpcre2-dev libsqlite3-dev libyajl-dev libyaml-dev nettle-dev)
# And to build its optional parts.
part_libraries=(glib-networking libcurl4-openssl-dev libmicrohttpd-dev libmsgpack-dev libnghttp2-dev
  libpq-dev)

conda=${HEARTH_CONDA:-$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")/build/conda}

# Installs those of the given Debian packages that are missing.
need() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. Have these at hand: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || {
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    }
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda NAME PACKAGE...: installs what Debian lacks from conda-forge, into $conda/NAME.
need_conda() {
  local prefix=$conda/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]] || return 0
  command -v micromamba >/dev/null || {
    echo "micromamba is needed, to install from conda-forge: $*" >&2
    return 1
  }
  micromamba create --quiet -y -p "$prefix" --override-channels -c conda-forge "$@" >&2 || {
    echo "micromamba could not install from conda-forge: $*" >&2
    return 1
  }
  echo "$*" >"$prefix/.packages"
}

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# Makes the given targets in the source tree, keeping the options of an earlier configure.
build() {
  [[ -f Makefile ]] || ./autogen.sh --quiet
  make --silent -j"$(nproc)" "$@"
}

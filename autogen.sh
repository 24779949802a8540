#!/bin/sh
# Makes `configure`, and runs it in the current folder unless NOCONFIGURE is set.
set -eu
source=$(dirname "$0")
autoreconf --install "$source"
[ -n "${NOCONFIGURE:-}" ] || exec "$source/configure" "$@"

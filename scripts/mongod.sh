# require_mongod exports MONGOD, the program that starts MongoDB, unless it is set already.
# Debian has no MongoDB, so it comes from conda-forge. That build is for x86-64, and runs emulated on Arm.
require_mongod() {
  local home="${XDG_CACHE_HOME:-$HOME/.cache}/readshape/mongodb"
  export MONGOD="${MONGOD:-$(command -v mongod || echo "$home/mongod")}"
  command -v "$MONGOD" >/dev/null && return 0
  if [ "$MONGOD" != "$home/mongod" ] || ! command -v micromamba >/dev/null; then
    echo "MongoDB is missing. Set MONGOD to the path of a mongod, or unset it and install micromamba" \
      "(https://mamba.readthedocs.io), which this script then uses to fetch one." >&2
    return 1
  fi
  echo "Installing MongoDB in $home" >&2
  local packages=(mongodb=8.0) emulator=
  if [ "$(uname -m)" != x86_64 ]; then
    require qemu-x86_64:qemu-user || return 1
    packages+=(sysroot_linux-64=2.28)
    emulator="qemu-x86_64 -cpu max -L '$home/env/x86_64-conda-linux-gnu/sysroot'"
  fi
  CONDA_OVERRIDE_GLIBC=2.28 micromamba create --yes --quiet --prefix "$home/env" --platform linux-64 \
    --override-channels --channel conda-forge "${packages[@]}" >&2 || return 1
  printf '#!/bin/sh\nexec %s %s "$@"\n' "$emulator" "'$home/env/bin/mongod'" >"$MONGOD"
  chmod +x "$MONGOD"
}

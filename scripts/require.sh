# require PROGRAM:PACKAGE... installs the Debian package of each program that is missing.
# A program is a command's name, or a pattern for its path.
require() {
  local pair missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for pair in "$@"; do
    command -v "${pair%:*}" >/dev/null || compgen -G "${pair%:*}" >/dev/null || missing+=("${pair##*:}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Install these, or your system's equivalents, and try again: ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" apt-get install -y -qq "${missing[@]}" >&2
  # The tests and the comparisons start poolers of their own, so the services that came with the packages are not wanted.
  for pair in pgbouncer pgpool2; do
    if [[ " ${missing[*]} " = *" $pair "* ]]; then
      "${as_root[@]}" sh -c "invoke-rc.d $pair stop; update-rc.d $pair disable" >&2 || true
    fi
  done
}

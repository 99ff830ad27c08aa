# shellcheck shell=sh
# Replaces the shell with the JVM. The script that sources this one sets $lib, the folder of jars, and $default_cache.

# Java decodes paths, arguments and variables by the locale, and under C, as in a container, fails on any accent.
case "$(locale charmap 2>/dev/null)" in ANSI_X3.4-1968 | "") export LC_ALL=C.UTF-8 ;; esac

if ! java="$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java")" || [ ! -x "$java" ]; then
  echo "readshape: there is no java ${JAVA_HOME:+in $JAVA_HOME/bin }to run" >&2
  echo "  install a JRE, 17 or later, and put it on the PATH or name it in JAVA_HOME" >&2
  exit 1
fi
release="$(readlink -f "$java")"
release="${release%/*/*}/release"
java_facts="$(cat "$release" 2>/dev/null || true)"
case "$java_facts" in
  *JAVA_VERSION=\"[19][.\"]* | *JAVA_VERSION=\"1[0-6][.\"]*)
    echo "readshape: $java is older than Java 17" >&2
    echo "  install a JRE, 17 or later, and name it in JAVA_HOME" >&2
    exit 1
    ;;
esac

# Archives the classes that a rehearsal loads. Commands that race each work in a folder of their own, and the rename is
# atomic. A failure leaves the archive empty, so that it is not tried at every start.
make_archive() {
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS READSHAPE_TOKEN
  draft="$(mktemp -d "$cache/draft.XXXXXX")" || return
  trap 'rm -rf "$draft"' EXIT
  trap exit HUP INT TERM
  set -- -XX:TieredStopAtLevel=1 -XX:-UsePerfData -cp "$lib/readshape.jar"
  {
    "$java" "$@" -XX:DumpLoadedClassList="$draft/classes" -Djava.io.tmpdir="$draft" dev.readshape.cli.Rehearsal "$lib" &&
      "$java" "$@" -Xshare:dump -XX:SharedClassListFile="$draft/classes" -XX:SharedArchiveFile="$draft/archive" &&
      sync "$draft/archive"
  } || { rm -f "$draft/archive" && touch "$draft/archive"; }
  for old in "$cache/$installation"-*.jsa; do
    version="${old##*-}"
    case "${version%.jsa}" in "" | *[!0-9]*) ;; *) [ "$old" = "$archive" ] || rm -f "$old" ;; esac
  done
  mv -f "$draft/archive" "$archive"
}

# An archive fits one JVM and one set of jars. It is code, so it is taken only from a folder that this user owns.
cache="${READSHAPE_CACHE-$default_cache}"
archive=
if [ -n "$cache" ] && { [ -d "$cache" ] || (umask 077 && mkdir -p "$cache") 2>/dev/null; } && [ -O "$cache" ]; then
  installation="$(echo "$release $lib" | cksum)"
  installation="${installation%% *}"
  version="$({ echo "$java_facts" && cat "$lib/readshape.jar" && LC_ALL=C TZ=UTC0 ls -ln "$lib"; } | cksum)"
  archive="$cache/$installation-${version%% *}.jsa"
  [ -e "$archive" ] || (make_archive) </dev/null >/dev/null 2>&1 || true
fi

# The command line would beat the JVM's own variables, so a default is left out where the user has a say.
chosen="${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${READSHAPE_JAVA_OPTS:-}"
flags=-XX:-UsePerfData

# Shapes live outside the heap, under the --memory budget, so the heap stays small and short-lived.
case "$chosen" in *-XX:+Use*GC*) ;; *)
  flags="$flags -XX:+UseSerialGC"
  case "$chosen" in *-Xmn* | *NewSize=*) ;; *) flags="$flags -Xmn48m" ;; esac
  ;;
esac
case "$chosen" in
  *-Xms* | *InitialHeapSize=* | *InitialRAMPercentage=*) ;;
  *-Xmx* | *MaxHeapSize=*) flags="$flags -XX:InitialRAMPercentage=0" ;;
  *) flags="$flags -Xms96m" ;;
esac
case "$chosen" in *MaxDirectMemorySize=*) ;; *) flags="$flags -XX:MaxDirectMemorySize=1024g" ;; esac

case "${1:-}" in
  serve | demo)
    # Huge pages for that memory spare each look-up a walk through the page tables.
    export GLIBC_TUNABLES="glibc.malloc.hugetlb=1${GLIBC_TUNABLES:+:$GLIBC_TUNABLES}"
    export MALLOC_ARENA_MAX="${MALLOC_ARENA_MAX:-2}"
    # What runs once for each commit, or for each batch of reads, would otherwise wait half a minute to be optimised.
    case "$chosen" in *Tier4InvocationThreshold=*) ;; *) flags="$flags -XX:Tier4InvocationThreshold=1250" ;; esac
    ;;
  *) flags="$flags -XX:TieredStopAtLevel=1" ;;
esac

# The flags are split at spaces, and must not be taken for patterns of file names.
set -f
# shellcheck disable=SC2086
set -- $flags ${READSHAPE_JAVA_OPTS:-} -jar "$lib/readshape.jar" "$@"
if [ -s "$archive" ]; then
  # The JVM does without an archive that is cut short or does not fit, and need not say so.
  set -- -XX:SharedArchiveFile="$archive" '-Xlog:cds*=off' "$@"
fi
exec "$java" "$@"

# run_class NAME ARGUMENT... builds this example and runs one of its classes.
run_class() {
  local here
  here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
  (cd "$here/../.." && mvn --batch-mode --quiet -pl examples/shipments -am compile dependency:build-classpath \
    -DincludeScope=runtime -Dmdep.outputFile=target/classpath) >&2
  exec java -cp "$here/target/classes:$(<"$here/target/classpath")" "dev.readshape.examples.shipments.$1" "${@:2}"
}

/** Readshape inside a Java application. */
module dev.readshape.embedded {
    requires transitive com.fasterxml.jackson.databind;
    requires transitive dev.readshape.engine;
    requires com.fasterxml.jackson.datatype.jsr310;
    requires dev.readshape.search;
    requires dev.readshape.writes;
    requires jdk.management;

    exports dev.readshape;
}

/** Turns SQL into plans. */
module dev.readshape.sql {
    requires transitive dev.readshape.plan;
    requires net.sf.jsqlparser;

    exports dev.readshape.sql;
}

/** Parses readshape.yaml and binds it to a database catalog. */
module dev.readshape.model {
    requires transitive dev.readshape.sql;
    requires org.snakeyaml.engine;

    exports dev.readshape.model;
    exports dev.readshape.model.spec;
    exports dev.readshape.model.yaml;
    exports dev.readshape.model.query to
            dev.readshape.engine,
            dev.readshape.search;
}

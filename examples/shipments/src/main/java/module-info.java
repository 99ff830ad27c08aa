/** The parcel service that the demo runs. */
module dev.readshape.examples.shipments {
    requires com.fasterxml.jackson.jr.ob;
    requires java.sql;
    requires org.postgresql.jdbc;
    requires static org.jspecify;

    exports dev.readshape.examples.shipments to
            dev.readshape.cli;
}

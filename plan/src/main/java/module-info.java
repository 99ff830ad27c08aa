/** Values, types, expressions, plans, the catalog and the source interface. */
module dev.readshape.plan {
    requires transitive com.fasterxml.jackson.core;
    requires transitive java.sql;
    requires static transitive org.jspecify;

    exports dev.readshape.model.error;
    exports dev.readshape.plan;
    exports dev.readshape.plan.catalog;
    exports dev.readshape.plan.source;
    exports dev.readshape.plan.sql;
    exports dev.readshape.plan.value;
    exports dev.readshape.plan.work;

    uses dev.readshape.plan.source.Source.Provider;
}

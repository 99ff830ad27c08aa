/** Full-text search over documents. */
module dev.readshape.search {
    requires dev.readshape.engine;
    requires org.apache.lucene.analysis.common;
    requires org.apache.lucene.core;

    exports dev.readshape.search to
            dev.readshape.embedded,
            dev.readshape.server;

    provides dev.readshape.engine.Feature.Provider with
            dev.readshape.search.Searches.Provider;
}

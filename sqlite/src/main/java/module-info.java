/** SQLite as a source, through triggers. */
module dev.readshape.sqlite {
    requires dev.readshape.plan;
    requires org.xerial.sqlitejdbc;

    provides dev.readshape.plan.source.Source.Provider with
            dev.readshape.sqlite.SqliteProvider;
}

package dev.readshape.sqlite;

import dev.readshape.plan.source.Source;
import java.nio.file.Path;

/** Opens {@code sqlite:} and {@code file:} URLs. */
public final class SqliteProvider implements Source.Provider {
    @Override
    public boolean accepts(String url) {
        return SqliteUrl.looksLikeOne(url);
    }

    @Override
    public Source open(String url, Path folder) {
        return new SqliteSource(new SqliteFile(SqliteUrl.file(url, folder)));
    }
}

package dev.readshape.postgres;

import dev.readshape.plan.source.Source;
import java.nio.file.Path;

/** Opens {@code postgresql://} URLs, with or without {@code jdbc:} in front. */
public final class PostgresProvider implements Source.Provider {
    @Override
    public boolean accepts(String url) {
        return PostgresUrl.looksLikeOne(url);
    }

    @Override
    public Source open(String url, Path folder) {
        return PostgresSource.connect(PostgresUrl.parse(url));
    }
}

package dev.readshape.sqlite;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Source;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Opens {@code sqlite:} URLs, with or without {@code jdbc:} in front. */
public final class SqliteProvider implements Source.Provider {
    private static final Pattern SCHEME = Pattern.compile("^(?:jdbc:)?sqlite:(?://)?");

    @Override
    public boolean accepts(String url) {
        return SCHEME.matcher(url).find();
    }

    @Override
    public Source open(String url, Path folder) {
        Path file = folder.resolve(SCHEME.matcher(url).replaceFirst("")).normalize();
        if (!Files.isRegularFile(file)) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "there is no SQLite database at " + file,
                    "correct `source`; a relative path starts from the model's folder");
        }
        return new SqliteSource(new SqliteFile(file));
    }
}

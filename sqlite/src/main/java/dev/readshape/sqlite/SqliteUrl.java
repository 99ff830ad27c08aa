package dev.readshape.sqlite;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.PercentEncoding;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the file that a URL names, as JDBC, Prisma, SQLAlchemy or SQLite itself would write it. */
final class SqliteUrl {
    private static final Pattern URL = Pattern.compile(
            "(?:(?:jdbc:)?sqlite3?(?:\\+\\w+)?:(?<slashes>//)?|(?=file:))(?<uri>/?file:(?://(?:localhost)?)?)?(?<path>.*?)(?:\\?(?<query>\\w+=.*))?",
            Pattern.DOTALL);

    /** Any other parameter tunes the application's own connection. */
    private static final Pattern READ_ONLY =
            Pattern.compile("(?i)(?:^|&)(?:mode=ro|immutable=(?:1|true|yes|on))(?:&|$)");

    private static final Pattern IN_MEMORY = Pattern.compile("(?i)(?::memory:|[?&]mode=memory)(?:[?&]|$)");

    private SqliteUrl() {}

    static boolean looksLikeOne(String url) {
        return URL.matcher(url).matches();
    }

    /** A relative path starts from the folder. */
    static Path file(String url, Path folder) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches() || IN_MEMORY.matcher(url).find()) {
            throw invalid("only a SQLite database in a file can be followed", "name the file, as in sqlite:app.db");
        }
        if (parts.group("query") != null
                && READ_ONLY.matcher(parts.group("query")).find()) {
            throw invalid(
                    "the SQLite URL asks for reading only, and change capture writes to the file",
                    "remove `mode` and `immutable` from `source`");
        }
        List<Path> named = possiblePaths(parts)
                .map(path -> folder.resolve(path).normalize())
                .distinct()
                .toList();
        List<Path> found = named.stream().filter(Files::isRegularFile).toList();
        if (found.isEmpty()) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "there is no SQLite database at " + either(named),
                    "correct `source`; a relative path starts from the model's folder");
        }
        if (found.size() > 1) {
            throw invalid("the SQLite URL could mean " + either(found), "write sqlite: and then the path, with no //");
        }
        return found.get(0);
    }

    /** After three slashes SQLAlchemy has a relative path, where all others have an absolute one. */
    private static Stream<String> possiblePaths(Matcher parts) {
        String path = parts.group("path");
        if (parts.group("uri") != null) {
            return Stream.of(PercentEncoding.decode(path.replaceAll("%(?!\\p{XDigit}{2})", "%25")));
        }
        return parts.group("slashes") != null && path.startsWith("/")
                ? Stream.of(path, path.substring(1))
                : Stream.of(path);
    }

    private static String either(List<Path> paths) {
        return String.join(" or ", paths.stream().map(Path::toString).toList());
    }

    private static ReadshapeException invalid(String message, String hint) {
        return new ReadshapeException(ErrorCode.INVALID_MODEL, message, hint);
    }
}

package dev.readshape.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A connection URL, taken apart so that the password travels as a property and appears in no message. */
public final class PostgresUrl {
    private static final Pattern SCHEME = Pattern.compile("(?:jdbc:)?postgres(?:ql)?://.*", Pattern.DOTALL);
    private static final Pattern QUERY_START = Pattern.compile("\\?(?=\\w+=)");
    /**
     * All before the query. The user part runs to the last {@code @}, so that a password may hold almost anything. An
     * {@code =} in the database's name is a misplaced parameter, which could be the password.
     */
    private static final Pattern ADDRESS = Pattern.compile("[a-z:]+//(?:(.*)@)?([^/@]*)(?:/([^?=@]*))?\\??");

    private static final Pattern HOST = Pattern.compile("(?:[\\w.-]*|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");
    private static final int LAST_PORT = 65_535;

    private static final Map<String, String> DRIVER_NAMES =
            Map.of("application_name", "ApplicationName", "connect_timeout", "connectTimeout");

    private final String hosts;
    private final String database;
    private final Properties properties = new Properties();

    private PostgresUrl(Matcher url, String query) {
        properties.setProperty("ApplicationName", "readshape");
        properties.setProperty("connectTimeout", "5");
        properties.setProperty("tcpKeepAlive", "true");
        Optional.ofNullable(System.getenv("PGPASSWORD"))
                .ifPresent(password -> properties.setProperty("password", password));
        if (url.group(1) != null) {
            String[] userAndPassword = url.group(1).split(":", 2);
            properties.setProperty("user", decode(userAndPassword[0]));
            if (userAndPassword.length == 2) {
                properties.setProperty("password", decode(userAndPassword[1]));
            }
        }
        for (String parameter : query.split("&", -1)) {
            String[] nameAndValue = parameter.split("=", 2);
            if (nameAndValue.length == 2) {
                properties.setProperty(
                        DRIVER_NAMES.getOrDefault(nameAndValue[0], nameAndValue[0]), decode(nameAndValue[1]));
            }
        }
        hosts = url.group(2).isEmpty() || url.group(2).startsWith(":") ? "localhost" + url.group(2) : url.group(2);
        database = decode(requireNonNullElse(url.group(3), ""));
    }

    static boolean looksLikeOne(String url) {
        return SCHEME.matcher(url).matches();
    }

    public static PostgresUrl parse(String url) {
        String[] addressAndQuery = QUERY_START.split(url, 2);
        Matcher parts = ADDRESS.matcher(addressAndQuery[0]);
        try {
            if (looksLikeOne(url)
                    && parts.matches()
                    && Stream.of(parts.group(2).split(",", -1)).allMatch(PostgresUrl::isHost)) {
                return new PostgresUrl(parts, addressAndQuery.length == 2 ? addressAndQuery[1] : "");
            }
        } catch (IllegalArgumentException e) {
            // Its message would quote the password.
        }
        throw new ReadshapeException(
                ErrorCode.INVALID_MODEL,
                "the PostgreSQL URL is malformed",
                "write postgresql://user:password@host:5432/db, with any % in the password as %25");
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(database, UTF_8);
    }

    /** A copy, for the caller to add to. */
    public Properties properties() {
        Properties copy = new Properties();
        copy.putAll(properties);
        return copy;
    }

    @Override
    public String toString() {
        return "postgresql://" + hosts + "/" + database;
    }

    private static boolean isHost(String text) {
        Matcher host = HOST.matcher(text);
        return host.matches() && (host.group(1) == null || Integer.parseInt(host.group(1)) <= LAST_PORT);
    }

    private static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }
}

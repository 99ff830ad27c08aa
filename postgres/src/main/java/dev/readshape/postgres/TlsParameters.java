package dev.readshape.postgres;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.postgresql.core.AuthMethod;
import org.postgresql.ssl.NonValidatingFactory;

/** Gives the security parameters the meaning that libpq does, and refuses any that would have no effect. */
final class TlsParameters {
    static final String MODE = "sslmode";
    static final String ROOT = "sslrootcert";
    static final String CRL = "sslcrl";
    static final String CRL_FOLDER = "sslcrldir";
    static final String OLDEST_PROTOCOL = "ssl_min_protocol_version";
    static final String NEWEST_PROTOCOL = "ssl_max_protocol_version";
    static final String SYSTEM = "system";
    static final List<String> PROTOCOLS = List.of("TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3");

    /** Those of libpq that the driver lacks. */
    static final List<String> NAMES =
            List.of(CRL, CRL_FOLDER, OLDEST_PROTOCOL, NEWEST_PROTOCOL, "sslcertmode", "sslsni");

    /** From the weakest. */
    static final List<String> MODES = List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

    private static final String FACTORY = "sslfactory";

    private final Properties properties;
    private final Path defaultFolder;

    private TlsParameters(Properties properties, Path defaultFolder) {
        this.properties = properties;
        this.defaultFolder = defaultFolder;
    }

    /** Turns what the user wrote into what the driver and {@link VerifyingSocketFactory} read. */
    static void resolve(Properties properties, Map<String, String> environment) {
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        TlsParameters tls = new TlsParameters(properties, Path.of(home, ".postgresql"));
        String mode = tls.mode(environment);
        properties.setProperty(MODE, mode);
        tls.checkOthers(mode);
        if (mode.equals("disable")) {
            return;
        }
        if (tls.has(FACTORY)) {
            tls.checkOwnFactory(mode);
        } else {
            tls.findFiles(mode);
            if (tls.needsFactory()) {
                properties.setProperty(FACTORY, VerifyingSocketFactory.class.getName());
            }
        }
    }

    /** Those of some protocols that the parameters allow. */
    static String[] allowed(String[] protocols, Properties properties) {
        List<String> allowed = PROTOCOLS.subList(
                PROTOCOLS.indexOf(properties.getProperty(OLDEST_PROTOCOL, "TLSv1.2")),
                PROTOCOLS.indexOf(properties.getProperty(NEWEST_PROTOCOL, "TLSv1.3")) + 1);
        return Stream.of(protocols).filter(allowed::contains).toArray(String[]::new);
    }

    /** {@code ssl=true} keeps the driver's meaning, which is stricter than libpq's. */
    private String mode(Map<String, String> environment) {
        String ssl = oneOf("ssl", "false", List.of("true", "false"));
        boolean system = SYSTEM.equals(properties.getProperty(ROOT));
        boolean required = environment.getOrDefault("PGREQUIRESSL", "").startsWith("1");
        String mode =
                oneOf(MODE, system || ssl.equals("true") ? "verify-full" : required ? "require" : "prefer", MODES);
        require(!system || mode.equals("verify-full"), "sslrootcert=system needs sslmode=verify-full");
        require(ssl.equals("false") || isAtLeast(mode, "require"), "ssl=true needs sslmode=require or stricter");
        return mode;
    }

    private void checkOthers(String mode) {
        oneOf("sslcertmode", "allow", List.of("allow"));
        oneOf("sslsni", "1", List.of("1"));
        require(
                PROTOCOLS.indexOf(oneOf(OLDEST_PROTOCOL, "TLSv1.2", PROTOCOLS))
                        <= PROTOCOLS.indexOf(oneOf(NEWEST_PROTOCOL, "TLSv1.3", PROTOCOLS)),
                OLDEST_PROTOCOL + " must not be above " + NEWEST_PROTOCOL);
        if (oneOf("sslNegotiation", "postgres", List.of("postgres", "direct")).equals("direct")) {
            require(isAtLeast(mode, "require"), "sslnegotiation=direct needs sslmode=require or stricter");
            require(
                    !"require".equalsIgnoreCase(properties.getProperty("gssEncMode")),
                    "choose between sslnegotiation=direct and gssencmode=require");
        }
        String methods = properties.getProperty("requireAuth");
        // The driver takes a list that allows nothing for one that allows anything.
        require(
                methods == null || allowsAny(methods),
                "require_auth must allow some of password, md5, gss, sspi, scram-sha-256 and none, listed with a ! before each or before none");
    }

    private static boolean allowsAny(String methods) {
        try {
            return AuthMethod.parseRequireAuth(methods) != null;
        } catch (SQLException e) {
            return false;
        }
    }

    private void checkOwnFactory(String mode) {
        require(!needsFactory(), "remove sslfactory, which would ignore sslrootcert, sslcrl and the protocol versions");
        require(
                !isAtLeast(mode, "verify-ca")
                        || !properties.getProperty(FACTORY).equals(NonValidatingFactory.class.getName()),
                "remove sslfactory, which would not verify the server");
    }

    private void findFiles(String mode) {
        for (String name : List.of(ROOT, CRL, CRL_FOLDER)) {
            String file = properties.getProperty(name);
            require(
                    file == null || (name.equals(ROOT) && file.equals(SYSTEM)) || Files.isReadable(Path.of(file)),
                    name + " must name a file that can be read");
        }
        byDefault(ROOT, "root.crt");
        byDefault("sslcert", "postgresql.crt");
        byDefault("sslkey", "postgresql.pk8");
        byDefault("sslkey", "postgresql.key");
        require(
                has(ROOT) || !(isAtLeast(mode, "verify-ca") || has(CRL) || has(CRL_FOLDER)),
                "verifying the server needs sslrootcert=FILE, sslrootcert=system or ~/.postgresql/root.crt");
        if (has(ROOT) && !has(CRL_FOLDER)) {
            byDefault(CRL, "root.crl");
        }
    }

    private boolean needsFactory() {
        return Stream.of(ROOT, CRL, CRL_FOLDER, OLDEST_PROTOCOL, NEWEST_PROTOCOL)
                .anyMatch(this::has);
    }

    private void byDefault(String name, String file) {
        if (Files.exists(defaultFolder.resolve(file))) {
            properties.putIfAbsent(name, defaultFolder.resolve(file).toString());
        }
    }

    /** The value is not quoted, as it may be part of a password. */
    private String oneOf(String name, String usual, List<String> values) {
        String value = values.stream()
                .filter(properties.getProperty(name, usual)::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> refusal(name.toLowerCase(Locale.ROOT) + " must be " + String.join(" or ", values)));
        properties.replace(name, value);
        return value;
    }

    private boolean has(String name) {
        return properties.containsKey(name);
    }

    private static boolean isAtLeast(String mode, String least) {
        return MODES.indexOf(mode) >= MODES.indexOf(least);
    }

    private static void require(boolean condition, String rule) {
        if (!condition) {
            throw refusal(rule);
        }
    }

    private static ReadshapeException refusal(String rule) {
        return new ReadshapeException(
                ErrorCode.INVALID_MODEL,
                "the security parameters of the PostgreSQL URL, with those of the PG variables, cannot be honoured",
                rule);
    }
}

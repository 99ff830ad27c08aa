package dev.readshape.postgres;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import javax.net.ssl.KeyManager;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.core.VisibleBufferedInputStream;
import org.postgresql.ssl.LibPQFactory;

/** The three fields of the JDBC driver that it offers no way to reach. */
final class DriverInternals {
    private DriverInternals() {}

    static PGStream stream(Connection connection) throws SQLException {
        return (PGStream) get(
                QueryExecutorBase.class,
                "pgStream",
                connection.unwrap(BaseConnection.class).getQueryExecutor());
    }

    /** What the server sends, after decryption. */
    static VisibleBufferedInputStream input(PGStream stream) {
        return (VisibleBufferedInputStream) get(PGStream.class, "pgInput", stream);
    }

    static void setInput(PGStream stream, VisibleBufferedInputStream input) {
        try {
            field(PGStream.class, "pgInput").set(stream, input);
        } catch (ReflectiveOperationException e) {
            throw otherVersion(e);
        }
    }

    static KeyManager keyManager(LibPQFactory factory) {
        return (KeyManager) get(LibPQFactory.class, "km", factory);
    }

    private static Object get(Class<?> owner, String name, Object instance) {
        try {
            return field(owner, name).get(instance);
        } catch (ReflectiveOperationException e) {
            throw otherVersion(e);
        }
    }

    private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static LinkageError otherVersion(ReflectiveOperationException cause) {
        return new LinkageError("use the version of the PostgreSQL JDBC driver that Readshape depends on", cause);
    }
}

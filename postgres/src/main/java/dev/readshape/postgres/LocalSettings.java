package dev.readshape.postgres;

import dev.readshape.plan.source.Jdbc;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * Wraps a connection so that each of its transactions starts with some {@code SET LOCAL} statements. A statement in
 * auto-commit mode gets a transaction of its own.
 */
final class LocalSettings {
    private static final String BEGIN = "BEGIN";

    private final Connection connection;
    private final String settings;

    private LocalSettings(Connection connection, String settings) {
        this.connection = connection;
        this.settings = settings;
    }

    static Connection around(Connection connection, String settings) {
        LocalSettings local = new LocalSettings(connection, settings);
        return (Connection) proxy(Connection.class, (proxy, method, arguments) -> {
            if (!Statement.class.isAssignableFrom(method.getReturnType())) {
                return invoke(connection, method, arguments);
            }
            boolean begins = takeOverBegin(arguments);
            Object statement = invoke(connection, method, arguments);
            return proxy(
                    method.getReturnType(),
                    (same, call, given) -> call.getName().startsWith("execute")
                            ? local.execute(statement, call, given, begins || takeOverBegin(given))
                            : invoke(statement, call, given));
        });
    }

    private @Nullable Object execute(Object statement, Method method, Object @Nullable [] arguments, boolean begins)
            throws Throwable {
        if (connection.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE) {
            return invoke(statement, method, arguments);
        }
        if (!connection.getAutoCommit()) {
            Jdbc.execute(connection, settings);
            return invoke(statement, method, arguments);
        }
        try {
            Jdbc.execute(connection, BEGIN + "; " + settings);
            Object result = invoke(statement, method, arguments);
            if (!begins) {
                Jdbc.execute(connection, "COMMIT");
            }
            return result;
        } catch (Exception | Error e) {
            Jdbc.rollBack(connection, e);
            throw e;
        }
    }

    /** The transaction is open by the time that a caller's own {@code BEGIN} runs, so that one only sets its modes. */
    private static boolean takeOverBegin(Object @Nullable [] arguments) {
        if (arguments != null && arguments[0] instanceof String sql && sql.startsWith(BEGIN)) {
            arguments[0] = "SET TRANSACTION NOT DEFERRABLE" + sql.substring(BEGIN.length());
            return true;
        }
        return false;
    }

    private static Object proxy(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(LocalSettings.class.getClassLoader(), new Class<?>[] {type}, handler);
    }

    private static Object invoke(Object target, Method method, Object @Nullable [] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}

package dev.readshape.cli;

import dev.readshape.plan.work.Waits;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import picocli.CommandLine;

/**
 * Runs the common commands on a throwaway database, so that the JVM can list the classes that they load. The launcher
 * starts it once for each installation. Unlike {@link Main} it takes no option from the environment, so it never meets
 * the user's source.
 */
final class Rehearsal {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration POLL_PERIOD = Duration.ofMillis(50);
    private static final String MODEL = """
            source: sqlite:shop.db
            documents:
              shop:
                from: shop
                fields: [name, {items: {many: item, order: price desc, limit: 3, fields: [price]}}]
                search: [name]
            queries:
              dearest: SELECT i.price FROM shop s JOIN item i ON i.shop_id = s.id WHERE s.name = :name ORDER BY 1 DESC LIMIT 3
            """;
    private static final String TABLES = """
            CREATE TABLE shop (id INTEGER PRIMARY KEY, name TEXT);
            CREATE TABLE item (id INTEGER PRIMARY KEY, shop_id INTEGER REFERENCES shop, price INTEGER);
            INSERT INTO shop VALUES (1, 'Corner');
            INSERT INTO item VALUES (1, 1, 5);
            """;

    private Rehearsal() {}

    /** The argument is the folder of jars. The launcher removes what is left in the temporary folder. */
    public static void main(String[] arguments) throws IOException, SQLException {
        Logs.toStandardError();
        rehearse(Files.createTempDirectory("rehearsal"));
        loadUnrehearsedClasses(Path.of(arguments[0]));
        // The server has nothing worth a clean stop.
        Runtime.getRuntime().halt(Main.DONE);
    }

    private static void rehearse(Path folder) throws IOException, SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db"));
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(TABLES);
        }
        String model =
                Files.writeString(folder.resolve("readshape.yaml"), MODEL).toString();
        String address = freeAddress();
        run("--help");
        run("sql", "shop", "-m", model);
        run("setup", "-m", model);
        Thread server = new Thread(() -> run("serve", "-m", model, "--http", address));
        server.setDaemon(true);
        server.start();
        long deadline = Waits.deadline(PATIENCE);
        while (!get(address, "/ready") && server.isAlive() && !Waits.hasPassed(deadline)) {
            Waits.sleep(POLL_PERIOD);
        }
        get(address, "/v1/documents/shop/1?fresh=true");
        get(address, "/v1/queries/dearest?name=Corner");
        run("status", "--http", address);
    }

    private static void run(String... arguments) {
        var unused = new CommandLine(Main.class)
                .setOut(new PrintWriter(Writer.nullWriter()))
                .execute(arguments);
    }

    private static String freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "localhost:" + socket.getLocalPort();
        }
    }

    private static boolean get(String address, String path) {
        try {
            HttpURLConnection request = (HttpURLConnection)
                    URI.create("http://" + address + path).toURL().openConnection(Proxy.NO_PROXY);
            request.setReadTimeout((int) PATIENCE.toMillis());
            return request.getResponseCode() == HttpURLConnection.HTTP_OK;
        } catch (IOException notListening) {
            return false;
        }
    }

    /** No PostgreSQL is at hand, and a small model reaches only part of Readshape. */
    private static void loadUnrehearsedClasses(Path lib) throws IOException {
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(lib, "{readshape,postgresql}-*.jar")) {
            for (Path path : jars) {
                try (JarFile jar = new JarFile(path.toFile())) {
                    jar.stream()
                            .map(JarEntry::getName)
                            .filter(name -> name.endsWith(".class"))
                            .forEach(Rehearsal::load);
                }
            }
        }
    }

    private static void load(String entry) {
        try {
            Class.forName(
                    entry.substring(0, entry.lastIndexOf('.')).replace('/', '.'),
                    false,
                    Rehearsal.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
            // No command can load it either.
        }
    }
}

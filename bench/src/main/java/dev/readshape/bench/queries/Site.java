package dev.readshape.bench.queries;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import dev.readshape.bench.queries.Operation.Call;
import dev.readshape.testkit.Database;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** An application: its tables, their rows, its hot reads and its writes. Each is a file among the resources. */
enum Site {
    MICROBLOG,
    SHOP;

    static final int USUAL_ROWS = 400_000;

    String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Every database gets the same rows, about that many. */
    void fill(Database database, int rows) throws IOException {
        database.execute(String.join(
                "\n",
                // Parallel workers would spend more processor time to answer sooner.
                "ALTER DATABASE %s SET max_parallel_workers_per_gather = 0;".formatted(database.name()),
                "CREATE SCHEMA draw; CREATE FUNCTION draw.scale() RETURNS int LANGUAGE sql AS 'SELECT %d';"
                        .formatted(rows),
                resource("draw.sql"),
                resource(id() + "/schema.sql"),
                "SET LOCAL session_replication_role = replica;",
                resource(id() + "/data.sql")));
        database.execute("VACUUM (FREEZE, ANALYZE)");
        database.execute("CHECKPOINT");
    }

    List<Operation> reads() throws IOException {
        return Operation.parseAll(resource(id() + "/reads.sql"));
    }

    /** About that many, mixed. Each kind's keys keep only its share of the calls. */
    List<Call> drawWrites(Database database, int count) throws IOException, SQLException {
        List<Call> writes = new ArrayList<>();
        for (Operation write : Operation.parseAll(resource(id() + "/writes.sql"))) {
            writes.addAll(write.draw(database, count));
        }
        Collections.shuffle(writes, new Random(1));
        return writes;
    }

    static String model(List<Operation> reads) {
        return reads.stream()
                .map(read -> "  %s: |\n%s".formatted(read.name(), read.sql().indent(4)))
                .collect(joining("", "source: ${DATABASE_URL}\nqueries:\n", ""));
    }

    private static String resource(String name) throws IOException {
        return Resources.toString(Resources.getResource(Site.class, name), UTF_8);
    }
}

package dev.readshape.postgres;

import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.value.Digest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What {@code setup} notes in a publication's comment, a line for each fact. The {@link MigrationTrigger} reads and adds to it.
 *
 * <pre>
 * 16385 DEFAULT         a table whose replica identity was raised to FULL, and what it was
 * watched 16385 FULL    a table whose new partitions are to be published, and with which identity: FULL or KEY
 * covers 5f1c…          the digest of a table's name. A server publishes whichever table has that name, and its partitions.
 * event trigger         it was made
 * </pre>
 *
 * @param formerIdentities by the table's id
 * @param watched whether the primary key is identity enough, by the table's id
 * @param covered empty once a teardown has begun
 */
record CaptureRecord(
        Map<Long, String> formerIdentities, Map<Long, Boolean> watched, Set<String> covered, boolean hasTrigger) {
    static final CaptureRecord EMPTY = new CaptureRecord(Map.of(), Map.of(), Set.of(), false);

    private static final Pattern FORMER_IDENTITY =
            Pattern.compile("^(\\d+) (DEFAULT|NOTHING|USING INDEX (?:\\w+|\"(?:[^\"]|\"\")+\"))$", Pattern.MULTILINE);
    private static final Pattern WATCHED = Pattern.compile("^watched (\\d+) (FULL|KEY)$", Pattern.MULTILINE);
    private static final Pattern COVERED = Pattern.compile("^covers (\\w+)$", Pattern.MULTILINE);
    private static final String TRIGGER = "event trigger";

    private static final String COMMENTS = """
            SELECT pubname, coalesce(obj_description(oid, 'pg_publication'), '') FROM pg_publication WHERE starts_with(pubname, ?)""";

    /** Every instance's, by the name of its publication. */
    static Map<String, CaptureRecord> readAll(Connection connection) throws SQLException {
        return Jdbc.list(
                        connection,
                        COMMENTS,
                        row -> Map.entry(row.getString(1), parse(row.getString(2))),
                        PostgresCapture.PUBLICATION_PREFIX)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    CaptureRecord withFormerIdentities(Map<Long, String> more) {
        Map<Long, String> all = new TreeMap<>(formerIdentities);
        all.putAll(more);
        return new CaptureRecord(all, watched, covered, hasTrigger);
    }

    /** The same, with what another says of its own tables. */
    CaptureRecord with(CaptureRecord more) {
        Map<Long, Boolean> all = new TreeMap<>(more.watched);
        all.putAll(watched);
        return new CaptureRecord(formerIdentities, all, covered, hasTrigger)
                .withFormerIdentities(more.formerIdentities);
    }

    CaptureRecord coveringNothing() {
        return new CaptureRecord(formerIdentities, watched, Set.of(), hasTrigger);
    }

    /** As {@code covered} has it. A name itself could hold a line of another meaning. */
    static String digest(CapturedTable table) {
        return Digest.of(table.sql());
    }

    /** The statement that stores it. */
    String comment(String publication) {
        StringBuilder text =
                new StringBuilder("Kept by readshape setup. Former replica identities, and what is watched:");
        new TreeMap<>(formerIdentities).forEach((table, identity) -> text.append("\n" + table + " " + identity));
        new TreeMap<>(watched)
                .forEach((table, byKey) -> text.append("\nwatched " + table + (byKey ? " KEY" : " FULL")));
        new TreeSet<>(covered).forEach(name -> text.append("\ncovers " + name));
        text.append(hasTrigger ? "\n" + TRIGGER : "");
        return "COMMENT ON PUBLICATION %s IS %s".formatted(Names.quote(publication), Names.literal(text.toString()));
    }

    private static CaptureRecord parse(String comment) {
        Map<Long, String> former = new TreeMap<>();
        FORMER_IDENTITY
                .matcher(comment)
                .results()
                .forEach(line -> former.put(Long.parseLong(line.group(1)), line.group(2)));
        Map<Long, Boolean> watched = new TreeMap<>();
        WATCHED.matcher(comment)
                .results()
                .forEach(line ->
                        watched.put(Long.parseLong(line.group(1)), line.group(2).equals("KEY")));
        return new CaptureRecord(
                former,
                watched,
                COVERED.matcher(comment).results().map(line -> line.group(1)).collect(Collectors.toSet()),
                comment.lines().anyMatch(TRIGGER::equals));
    }
}

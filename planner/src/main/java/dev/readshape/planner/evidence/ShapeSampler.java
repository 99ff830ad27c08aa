package dev.readshape.planner.evidence;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.FetchedGroups;
import dev.readshape.engine.memory.GroupTrace;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.model.Relation;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.Row;
import dev.readshape.planner.outline.Branch;
import dev.readshape.planner.outline.JoinSql;
import dev.readshape.planner.outline.Outline;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Builds some of a shape's documents with the engine's own layout, and scales up what they take. */
final class ShapeSampler {
    private static final int RENDERED_DOCUMENTS = 300;
    private static final int MOST_FETCHED_BYTES = 32 << 20;

    /** Fewer sharers than this in a sample are chance, and say nothing of the whole. */
    private static final int LEAST_TELLING_SHARERS = 20;

    private final Probe probe;
    private final Outline outline;
    private final Shape shape;
    private final Layout layout;
    private final ViewSampler viewSampler;
    private final double tableRows;
    private final String sample;
    private final FetchedGroups groups;
    private final List<Key> matching = new ArrayList<>();
    private final List<Key> kept = new ArrayList<>();
    private int sampledRows;

    ShapeSampler(Probe probe, Outline outline, Evidence evidence) {
        this.probe = probe;
        this.outline = outline;
        shape = requireNonNull(outline.bound());
        layout = Layout.of(outline.isList() ? rowByRow(shape) : shape, probe.dialect(), Clock.systemUTC());
        viewSampler = new ViewSampler(probe, evidence);
        tableRows = evidence.statistics(shape.table()).rows();
        sample = evidence.sampleSql(probe, shape.table());
        groups = new FetchedGroups(probe.read().snapshot());
    }

    ShapeSample sample() {
        readKeys();
        List<Key> candidates = new ArrayList<>(kept.isEmpty() ? matching : kept);
        Collections.shuffle(candidates, new Random(1));
        List<Key> documents = fetch(candidates.subList(0, Math.min(candidates.size(), RENDERED_DOCUMENTS)));
        JoinSql joins = new JoinSql(outline, probe.dialect(), sample, "1 = 1");
        double partitions = partitions();
        return new ShapeSample(
                String.format(
                        Locale.ROOT, "sampled from %,d of the %,.0f rows of %s", sampledRows, tableRows, shape.table()),
                sampledRows == 0 ? 1 : shareOf(matching),
                shareOf(kept),
                documents.stream().mapToInt(this::jsonBytes).average().orElse(0),
                probe.list(
                                Sql.of(joins.records()),
                                row -> Math.max(1, row.getDouble(2) / Math.max(1, row.getDouble(1))))
                        .get(0),
                partitions,
                layout.views().stream()
                        .map(view -> outline.isList() && view.equals(layout.root())
                                ? listRows(partitions)
                                : memory(view, documents))
                        .toList(),
                mostSharers(joins));
    }

    /** A list holds for each row what a document would. */
    private static Shape rowByRow(Shape list) {
        List<Column> key = Stream.concat(Stream.of(list.table().primaryKey()), list.table().uniqueKeys().stream())
                .filter(columns -> !columns.isEmpty())
                .findFirst()
                .orElseThrow(() -> new ReadshapeException(
                        ErrorCode.QUERY_FAILED, list.table() + " has no unique key to sample by", "add a primary key"));
        return new Shape(
                ShapeKind.DOCUMENT,
                list.name(),
                list.table(),
                key,
                list.where(),
                List.of(),
                list.keep(),
                list.onDemand(),
                list.fields(),
                List.of(),
                null);
    }

    private double shareOf(List<Key> keys) {
        return (double) keys.size() / Math.max(1, sampledRows);
    }

    private void readKeys() {
        List<Column> key = layout.shape().key();
        Shape.Keep keep = shape.keep();
        Sql recent = keep == null
                ? Sql.of("1 = 1")
                : probe.dialect()
                        .notBefore(
                                "t." + keep.column().sql(),
                                keep.column().type(),
                                Instant.now().minus(keep.window()));
        String before = "SELECT %s, CASE WHEN %s AND %s THEN 1 ELSE 0 END, CASE WHEN NOT ("
                .formatted(
                        ViewSampler.each(
                                key, column -> probe.dialect().selectable("t." + column.sql(), column.type()), ", "),
                        ViewSampler.each(key, column -> "t." + column.sql() + " IS NOT NULL", " AND "),
                        JoinSql.filter(shape, probe.dialect()));
        probe.read()
                .query(
                        recent.within(before, ") THEN 0 ELSE 1 END FROM " + sample + " t"),
                        ViewSampler.withNumbers(key.stream().map(Column::type).toList(), 2),
                        row -> {
                            sampledRows++;
                            if (row.get(key.size()).asLong() == 1) {
                                Key found = ViewSampler.key(
                                        row, layout.root().selection().forms());
                                matching.add(found);
                                if (row.get(key.size() + 1).asLong() == 1) {
                                    kept.add(found);
                                }
                            }
                        });
    }

    /** Fetches the groups of as many of the documents as fit, starting with a few to learn their size. */
    private List<Key> fetch(List<Key> documents) {
        int count = Math.min(documents.size(), 4);
        fetchGroups(documents.subList(0, count));
        count = (int) Math.min(
                documents.size(), Math.max(count, (long) count * MOST_FETCHED_BYTES / Math.max(1, groups.bytes())));
        fetchGroups(documents.subList(0, count));
        return documents.subList(0, count);
    }

    private void fetchGroups(List<Key> documents) {
        Map<View, Set<Key>> missing;
        do {
            missing = GroupTrace.of(layout, groups, documents).missing();
            missing.forEach(
                    (view, keys) -> ViewSampler.fetch(probe, view, keys, (key, group) -> groups.put(view, key, group)));
        } while (!missing.isEmpty());
    }

    private int jsonBytes(Key key) {
        Buffer json = new Buffer();
        layout.write(new Cursor(), groups, key, null, json);
        return json.length();
    }

    private double partitions() {
        if (!outline.isList() || shape.key().isEmpty()) {
            return 1;
        }
        List<String> key =
                shape.key().stream().map(column -> "t." + column.sql()).toList();
        List<ColumnType> types = shape.key().stream().map(Column::type).toList();
        List<KeyForm> forms = Collections.nCopies(key.size(), KeyForm.VERBATIM);
        return Math.max(
                1,
                Math.rint(viewSampler.weights(shape.table(), key, types, forms).values().stream()
                        .mapToDouble(weight -> weight)
                        .sum()));
    }

    /** A list packs a whole partition into one record, and its rows also hold the columns that order them. */
    private ShapeSample.Part listRows(double partitions) {
        RowsView root = Layout.of(shape, probe.dialect(), Clock.systemUTC()).root();
        String key = Sql.columns("t", layout.shape().key());
        List<Row> rows = new ArrayList<>();
        AtomicLong bytes = new AtomicLong();
        root.scan(
                probe.read(),
                Sql.of("(%1$s) IN (SELECT %1$s FROM %2$s t)".formatted(key, sample)),
                (partition, group) -> {
                    rows.addAll(Group.rows(group, root.width()));
                    bytes.addAndGet(group.length - Group.FIRST_ROW);
                });
        double rowBytes = bytes.doubleValue() / Math.max(1, rows.size());
        double records =
                partitions * Footprint.recordBytes(Long.BYTES * shape.key().size(), Group.FIRST_ROW);
        return new ShapeSample.Part(
                shape.table().toString(),
                null,
                new ViewSampler.Size(partitions, records + rowBytes * tableRows * shareOf(kept)).bytes());
    }

    /** The engine loads a view's whole table, unless {@code keep} narrows it to what the documents reach. */
    private ShapeSample.Part memory(View view, List<Key> documents) {
        if (!(view instanceof TableView ofTable)) {
            return new ShapeSample.Part(
                    "computed values", null, reached(view, documents).bytes());
        }
        String name = ofTable.selection().table().toString();
        String scanned = ofTable.scannedTable().toString();
        if (!view.isEnumerable() || view.equals(layout.root()) || (shape.keep() != null && layout.isOwned(view))) {
            return new ShapeSample.Part(name, null, reached(view, documents).bytes());
        }
        double whole = viewSampler.of(ofTable).bytes();
        double reached = shape.keep() == null || outline.isList()
                ? whole
                : reached(view, documents).bytes();
        return reached < whole ? new ShapeSample.Part(name, null, reached) : new ShapeSample.Part(name, scanned, whole);
    }

    /** Shared groups grow more slowly than documents do, at the pace seen from half of the sample to all of it. */
    private ViewSampler.Size reached(View view, List<Key> documents) {
        Set<Key> ofAll = GroupTrace.of(layout, groups, documents).found().getOrDefault(view, Set.of());
        Set<Key> ofHalf = GroupTrace.of(layout, groups, documents.subList(0, documents.size() / 2))
                .found()
                .getOrDefault(view, Set.of());
        if (ofAll.isEmpty() || kept.isEmpty()) {
            return new ViewSampler.Size(0, 0);
        }
        double pace = layout.isOwned(view) || ofHalf.isEmpty()
                ? 1
                : Math.min(1, Math.log((double) ofAll.size() / ofHalf.size()) / Math.log(2));
        double factor = Math.pow(tableRows * shareOf(kept) / documents.size(), pace);
        int guardBytes = view.guardCells() < 0 ? 0 : Long.BYTES;
        double bytes = ofAll.stream()
                .mapToDouble(key -> Footprint.recordBytes(
                        key.bytes().length, requireNonNull(groups.of(view).get(key)).length + guardBytes))
                .sum();
        DictionarySavings savings = new DictionarySavings();
        ofAll.forEach(key -> savings.add(requireNonNull(groups.of(view).get(key)), factor));
        return new ViewSampler.Size(
                Math.rint(ofAll.size() * factor), bytes * factor - savings.bytes(view, ofAll.size() * factor));
    }

    private Map<String, Double> mostSharers(JoinSql joins) {
        Map<String, Double> most = new HashMap<>();
        for (Branch branch : outline.allBranches()) {
            if (isShared(branch.path())) {
                double sharers = probe.number(Sql.of(joins.mostSharers(branch.path())));
                if (sampledRows >= tableRows || sharers >= LEAST_TELLING_SHARERS) {
                    String table = requireNonNull(branch.relation()).table().toString();
                    most.merge(table, sharers * tableRows / Math.max(1, sampledRows), Math::max);
                }
            }
        }
        return most;
    }

    private boolean isShared(List<Relation> path) {
        Table parent = shape.table();
        for (Relation relation : path) {
            if (relation.through() != null || !parent.isUnique(relation.ours())) {
                return true;
            }
            parent = relation.table();
        }
        return false;
    }
}

package dev.readshape.postgres;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.GapException;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellWriter;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.ValueKind;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the messages of {@code pgoutput}, protocol 1, into transactions cut down to the watched columns. */
final class PgOutput {
    private static final int NULL = -1;
    private static final int UNCHANGED = -2;

    /**
     * How to read a relation's tuples for a watch.
     *
     * @param places where its columns lie: -1 for a generated one. Null where they cannot be read.
     * @param keyPlaces the same for the primary key alone, where that is the identity and has the watch's keys; otherwise null
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Projection(int watch, List<Column> columns, int @Nullable [] places, int @Nullable [] keyPlaces) {}

    /** A watched value has been omitted for its size, or is not text. */
    private static final class UnreadableValue extends RuntimeException {
        UnreadableValue() {
            super(null, null, false, false);
        }
    }

    /** One row of a message: where each value starts in the message's array, and its length or what stands for it. */
    private static final class Tuple {
        byte[] bytes = new byte[0];
        int[] starts = new int[0];
        int[] lengths = new int[0];

        Tuple read(ByteBuffer message) {
            int offset = message.arrayOffset();
            bytes = message.array();
            int count = Short.toUnsignedInt(message.getShort());
            if (count != starts.length) {
                starts = new int[count];
                lengths = new int[count];
            }
            for (int i = 0; i < count; i++) {
                byte form = message.get();
                lengths[i] = form == 't' ? message.getInt() : form == 'n' ? NULL : UNCHANGED;
                if (lengths[i] < 0 && form != 'n' && form != 'u') {
                    throw unreadable();
                }
                starts[i] = offset + message.position();
                message.position(message.position() + Math.max(0, lengths[i]));
            }
            return this;
        }

        /** Whether both have text in this place, and not the same. */
        boolean differs(Tuple other, int place) {
            int from = starts[place];
            int otherFrom = other.starts[place];
            return lengths[place] >= 0
                    && other.lengths[place] >= 0
                    && !Arrays.equals(
                            bytes,
                            from,
                            from + lengths[place],
                            other.bytes,
                            otherFrom,
                            otherFrom + other.lengths[place]);
        }
    }

    /** What the server has said of a relation, which it does once in a stream. */
    private record Relation(List<String> names, List<Integer> typeIds, BitSet identity) {}

    private final Map<Integer, Relation> relations = new HashMap<>();
    private final Map<Integer, List<Integer>> watchesByRelation = new HashMap<>();
    private final Map<Integer, Map<String, Integer>> typeIdsByWatch = new HashMap<>();
    private final Map<Integer, List<Projection>> projections = new HashMap<>();
    private final Tuple oldTuple = new Tuple();
    private final Tuple newTuple = new Tuple();
    private final Buffer cells = new Buffer();
    private final Buffer text = new Buffer();
    private ServerEncoding encoding = ServerEncoding.UTF8;
    private List<Watch> watches = List.of();
    private List<Change> changes = new ArrayList<>();
    private long commitOffset;
    private long transactionId;
    private int weightBytes;
    private boolean migrated;

    PgOutput(List<Watch> watches, List<CapturedTable> members) {
        watch(watches, members);
    }

    /** Call it between transactions. */
    void watch(List<Watch> wanted, List<CapturedTable> members) {
        watches = wanted;
        watchesByRelation.clear();
        typeIdsByWatch.clear();
        for (CapturedTable member : members) {
            watchesByRelation
                    .computeIfAbsent((int) member.oid(), oid -> new ArrayList<>())
                    .add(member.watch());
            if (member.root()) {
                typeIdsByWatch.put(member.watch(), member.typeIds());
            }
        }
        relations.forEach(this::project);
    }

    /** Returns a transaction once it has ended, or a part of it once that has grown too large. */
    @Nullable
    Transaction decode(ByteBuffer message) {
        try {
            return take(message);
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw unreadable();
        }
    }

    void setEncoding(ServerEncoding encoding) {
        this.encoding = encoding;
    }

    /** Where the commit of the transaction under way starts in the log; 0 between transactions. */
    long commitOffset() {
        return commitOffset;
    }

    /** Ends the transaction under way, whose other messages will never come. */
    Transaction abandonTransaction() {
        changes.clear();
        add(new Change.Migration()); // It may have held one.
        IntStream.range(0, watches.size()).forEach(watch -> add(new Change.Unknown(watch)));
        commitOffset = 0;
        return emit(true, null);
    }

    private static GapException unreadable() {
        return new GapException("the change stream holds a message that cannot be read");
    }

    private @Nullable Transaction take(ByteBuffer message) {
        byte kind = message.get();
        switch (kind) {
            case 'B' -> {
                commitOffset = message.getLong(1);
                migrated = false;
                transactionId = Integer.toUnsignedLong(message.getInt(1 + 2 * Long.BYTES));
            }
            case 'C' -> {
                commitOffset = 0;
                int end = 2 + Long.BYTES;
                return emit(true, new Position(message.getLong(end), message.getLong(end + Long.BYTES)));
            }
            case 'R' -> describe(message);
            case 'I', 'U', 'D' -> changeRow(kind, message);
            case 'T' -> truncate(message);
            case 'M' -> noteMessage(message);
            default -> {
                // Origins and types say nothing about rows.
            }
        }
        if (weightBytes < Transaction.MOST_WEIGHT_BYTES) {
            return null;
        }

        return emit(false, null);
    }

    private Transaction emit(boolean whole, @Nullable Position end) {
        Transaction transaction = new Transaction(transactionId, changes, whole, end, weightBytes);
        changes = new ArrayList<>();
        weightBytes = 0;
        return transaction;
    }

    /** The transaction has committed, so one inspection sees all of its statements. */
    private void noteMessage(ByteBuffer message) {
        boolean transactional = message.get() == 1;
        message.getLong();
        if (transactional && !migrated && readString(message).equals(MigrationTrigger.MESSAGE_PREFIX)) {
            migrated = true;
            add(new Change.Migration());
        }
    }

    private void describe(ByteBuffer message) {
        int relation = message.getInt();
        readString(message);
        readString(message);
        boolean byPrimaryKey = message.get() == 'd';
        BitSet identity = new BitSet();
        List<String> names = new ArrayList<>();
        List<Integer> typeIds = new ArrayList<>();
        for (int count = message.getShort(); count > 0; count--) {
            identity.set(names.size(), (message.get() & 1) != 0 && byPrimaryKey);
            names.add(readString(message));
            typeIds.add(message.getInt());
            message.getInt();
        }
        Relation described = new Relation(names, typeIds, identity);
        relations.put(relation, described);
        project(relation, described);
    }

    private void project(int id, Relation relation) {
        projections.put(
                id,
                watchesByRelation.getOrDefault(id, List.of()).stream()
                        .map(watch -> project(
                                watch, places(watch, relation.names(), relation.typeIds()), relation.identity()))
                        .toList());
    }

    private Projection project(int watch, int @Nullable [] places, BitSet identity) {
        int[] keyPlaces = places == null
                ? null
                : Arrays.stream(places)
                        .map(place -> place >= 0 && identity.get(place) ? place : -1)
                        .toArray();
        boolean hasKeys = keyPlaces != null
                && Arrays.stream(keyPlaces, 0, watches.get(watch).keyCount()).allMatch(place -> place >= 0);
        return new Projection(
                watch, watches.get(watch).columns(), places, hasKeys && !identity.isEmpty() ? keyPlaces : null);
    }

    private int @Nullable [] places(int watch, List<String> names, List<Integer> typeIds) {
        List<Column> columns = watches.get(watch).columns();
        Map<String, Integer> expected = typeIdsByWatch.getOrDefault(watch, Map.of());
        int[] places = new int[columns.size()];
        for (int i = 0; i < places.length; i++) {
            Column column = columns.get(i);
            places[i] = column.generated() ? -1 : names.indexOf(column.name());
            if (!column.generated() && (places[i] < 0 || !typeIds.get(places[i]).equals(expected.get(column.name())))) {
                return null;
            }
        }
        return places;
    }

    private void changeRow(byte kind, ByteBuffer message) {
        List<Projection> targets = projections.getOrDefault(message.getInt(), List.of());
        if (targets.isEmpty()) {
            return;
        }
        byte first = message.get();
        Tuple before = first == 'N' ? null : oldTuple.read(message);
        Tuple after = kind == 'D' || (before != null && message.get() != 'N') ? null : newTuple.read(message);
        boolean whole = kind == 'I' || first == 'O';
        for (Projection target : targets) {
            int[] places = target.places();
            try {
                if (places == null || (!whole && target.keyPlaces() == null)) {
                    add(new Change.Unknown(target.watch()));
                    continue;
                }
                if (!whole) {
                    add(byKey(target, before == null ? newTuple : before, after));
                    continue;
                }
                Row was = row(before, before, places, target.columns());
                Row is = row(after, before, places, target.columns());
                if (was != null && is != null && changesOnlyBounds(was, is, places, target.columns())) {
                    add(new Change.Rows(target.watch(), was, null));
                    was = null;
                }
                add(new Change.Rows(target.watch(), was, is));
            } catch (UnreadableValue e) {
                touch(target, before, after);
            } catch (IllegalArgumentException e) {
                add(new Change.Unknown(target.watch())); // A migration has got ahead of the binding.
            }
        }
    }

    /** An update that leaves the primary key alone sends no old row, so that {@code old} is then the new one. */
    private Change byKey(Projection target, Tuple old, @Nullable Tuple after) {
        int[] keyPlaces = requireNonNull(target.keyPlaces());
        int[] places = requireNonNull(target.places()).clone();
        BitSet lackedBefore = new BitSet();
        BitSet lackedAfter = new BitSet();
        for (int i = 0; i < places.length; i++) {
            lackedBefore.set(i, keyPlaces[i] < 0);
            if (after != null && keyPlaces[i] < 0 && places[i] >= 0 && after.lengths[places[i]] == UNCHANGED) {
                lackedAfter.set(i);
                places[i] = -1;
            }
        }
        return new Change.ByKey(
                target.watch(),
                requireNonNull(row(old, null, keyPlaces, target.columns())),
                lackedBefore,
                row(after, old, places, target.columns()),
                lackedAfter);
    }

    /** The source will be asked for the row's groups, so the value fails only the documents that show it. */
    private void touch(Projection target, @Nullable Tuple before, @Nullable Tuple after) {
        int[] keys = Arrays.copyOf(
                requireNonNull(target.places()), watches.get(target.watch()).keyCount());
        try {
            Stream.of(row(before, before, keys, target.columns()), row(after, before, keys, target.columns()))
                    .filter(Objects::nonNull)
                    .forEach(row -> add(new Change.Touched(target.watch(), row)));
        } catch (UnreadableValue | IllegalArgumentException e) {
            add(new Change.Unknown(target.watch()));
        }
    }

    /** An array's cell lacks its bounds, so such an update would pass for none unless it is a delete and an insert. */
    private boolean changesOnlyBounds(Row was, Row is, int[] places, List<Column> columns) {
        for (int i = 0; i < places.length; i++) {
            if (columns.get(i).type().kind() == ValueKind.ARRAY
                    && places[i] >= 0
                    && newTuple.differs(oldTuple, places[i])
                    && was.agrees(is, new int[] {i})) {
                return true;
            }
        }
        return false;
    }

    /** A large value that an update did not touch is sent in the old row alone. */
    private @Nullable Row row(@Nullable Tuple tuple, @Nullable Tuple old, int[] places, List<Column> columns) {
        if (tuple == null) {
            return null;
        }
        cells.clear();
        for (int i = 0; i < places.length; i++) {
            int place = places[i];
            Tuple from = place >= 0 && tuple.lengths[place] == UNCHANGED && old != null ? old : tuple;
            int length = place < 0 ? NULL : from.lengths[place];
            if (length == UNCHANGED) {
                throw new IllegalArgumentException("neither row holds the value");
            } else if (length == NULL) {
                CellWriter.nothing(cells);
            } else {
                write(columns.get(i).type(), from.bytes, from.starts[place], from.starts[place] + length);
            }
        }
        weightBytes += cells.length();
        return new Row(cells.toArray(), 0, places.length);
    }

    private void write(ColumnType type, byte[] bytes, int from, int to) {
        if (MessageInput.isOmitted(bytes, from, to)) {
            throw new UnreadableValue();
        } else if (Utf8.isAscii(bytes, from, to)) {
            PostgresValues.write(type, bytes, from, to, cells);
        } else if (encoding.toUtf8(bytes, from, to, text.clear())) {
            PostgresValues.write(type, text.array(), 0, text.length(), cells);
        } else {
            throw new UnreadableValue();
        }
    }

    private void truncate(ByteBuffer message) {
        int count = message.getInt();
        message.get();
        for (int i = 0; i < count; i++) {
            watchesByRelation
                    .getOrDefault(message.getInt(), List.of())
                    .forEach(watch -> add(new Change.Unknown(watch)));
        }
    }

    private void add(Change change) {
        changes.add(change);
        weightBytes += Transaction.CHANGE_OVERHEAD_BYTES;
    }

    /** A name that is not text can be no watched column's. */
    private String readString(ByteBuffer message) {
        Buffer name = new Buffer();
        for (byte next = message.get(); next != 0; next = message.get()) {
            name.put(next);
        }
        return encoding.toUtf8(name.array(), 0, name.length(), text.clear()) ? text.toString() : "";
    }
}

package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.store.PagePool;
import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.IdentityCells;
import dev.readshape.engine.view.RowsView;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellWriter;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The groups of a view whose rows have no order, such as a list's partitions. A large group is scattered over pieces
 * by the hash of each row, or of its identity where deltas go by that, so that a change rewrites one piece however many rows there are.
 *
 * <pre>
 * groups   key            | a small group, or: SCATTERED, number of pieces: int, most bytes in a piece: int |
 * pieces   key, number    | a group of some of the rows |
 * </pre>
 */
final class ChunkedGroupStore extends GroupStore {
    private static final byte SCATTERED = -1;
    private static final int PIECE_BYTES = 2048;
    private static final int LEAST_PIECE_ROWS = 16;
    /** A group is scattered anew once a piece has grown this much. */
    private static final int MOST_GROWTH = 3;

    private record Head(int pieces, int mostPieceBytes) {
        static @Nullable Head of(byte @Nullable [] record, int at) {
            return record == null || record[at] != SCATTERED
                    ? null
                    : new Head(
                            ByteBuffer.wrap(record).getInt(at + 1),
                            ByteBuffer.wrap(record).getInt(at + 1 + Integer.BYTES));
        }

        byte[] toBytes() {
            return ByteBuffer.allocate(1 + 2 * Integer.BYTES)
                    .put(SCATTERED)
                    .putInt(pieces)
                    .putInt(mostPieceBytes)
                    .array();
        }
    }

    private final RowsView view;
    private final PackedMap pieces;

    ChunkedGroupStore(RowsView view, PagePool pages) {
        super(pages);
        this.view = view;
        pieces = new PackedMap(pages);
    }

    @Override
    List<PackedMap> maps() {
        return List.of(groups, pieces);
    }

    @Override
    long bytes() {
        return groups.bytes() + pieces.bytes();
    }

    /** A group that has lost a piece to eviction is missing. */
    @Override
    int copy(Buffer buffer, int keyFrom, @Nullable AccessFrequency uses) {
        int keyTo = buffer.length();
        int group = super.copy(buffer, keyFrom, uses);
        Head head = group == Groups.MISSING ? null : Head.of(buffer.array(), group);
        if (head == null) {
            return group;
        }
        buffer.truncate(group);
        buffer.put(Group.WHOLE);
        Buffer piece = new Buffer();
        for (int number = 0; number < head.pieces(); number++) {
            CellWriter.integer(number, piece.clear().put(buffer.array(), keyFrom, keyTo));
            int rows = find(pieces, piece, 0, piece.length(), uses);
            if (rows == Groups.MISSING) {
                return rows;
            }
            buffer.put(piece.array(), rows + Group.FIRST_ROW, piece.length());
        }
        return group;
    }

    @Override
    byte @Nullable [] get(Key key) {
        return assemble(key);
    }

    @Override
    void put(Key key, byte[] group) {
        removePieces(key);
        int[] ends = group.length < 2 * PIECE_BYTES ? new int[0] : rowEnds(group);
        int count = Integer.highestOneBit(Math.min(group.length / PIECE_BYTES, ends.length / LEAST_PIECE_ROWS));
        if (count < 2) {
            groups.put(key, group);
            return;
        }
        List<Buffer> scattered = Stream.generate(() -> new Buffer().put(Group.WHOLE))
                .limit(count)
                .toList();
        int from = Group.FIRST_ROW;
        for (int end : ends) {
            scattered.get(pieceOf(group, from, end, count)).put(group, from, end);
            from = end;
        }
        for (int number = 0; number < count; number++) {
            pieces.put(pieceKey(key, number), scattered.get(number).toArray());
        }
        groups.put(
                key,
                new Head(
                                count,
                                MOST_GROWTH
                                        * scattered.stream()
                                                .mapToInt(Buffer::length)
                                                .max()
                                                .orElseThrow())
                        .toBytes());
    }

    @Override
    void remove(Key key) {
        removePieces(key);
        groups.remove(key);
    }

    @Override
    int scan(int cursor, int count, BiConsumer<Key, byte[]> visitor) {
        return groups.scan(
                cursor,
                count,
                (key, stored) -> Optional.ofNullable(get(key)).ifPresent(group -> visitor.accept(key, group)));
    }

    @Override
    boolean patch(Key key, List<Delta> deltas) {
        Head head = Head.of(groups.get(key), 0);
        if (head == null || deltas.stream().anyMatch(delta -> delta.isUnknown() || delta.ifHeld())) {
            return false;
        }
        Map<Key, byte[]> patched = new HashMap<>();
        for (Map.Entry<Integer, List<Delta>> ofPiece :
                byPiece(deltas, head.pieces()).entrySet()) {
            Key pieceKey = pieceKey(key, ofPiece.getKey());
            byte[] before = pieces.get(pieceKey);
            if (before == null) {
                remove(key); // Its other pieces must not outlive this change.
                return true;
            }
            byte[] after = view.apply(before, ofPiece.getValue());
            if (after[0] != Group.WHOLE || after.length > head.mostPieceBytes()) {
                return false;
            }
            patched.put(pieceKey, after);
        }
        patched.forEach(pieces::put);
        return true;
    }

    @Override
    byte @Nullable [] getConcerned(Key key, List<Delta> deltas) {
        byte[] record = groups.get(key);
        Head head = Head.of(record, 0);
        if (head == null) {
            return record;
        }
        Buffer rows = new Buffer().put(Group.WHOLE);
        for (int number : byPiece(deltas, head.pieces()).keySet()) {
            byte[] piece = pieces.get(pieceKey(key, number));
            if (piece == null) {
                return null;
            }
            rows.put(piece, Group.FIRST_ROW, piece.length);
        }
        return rows.toArray();
    }

    private Map<Integer, List<Delta>> byPiece(List<Delta> deltas, int count) {
        Map<Integer, List<Delta>> byPiece = new HashMap<>();
        BiConsumer<byte[], Delta> add =
                (row, half) -> byPiece.computeIfAbsent(pieceOf(row, 0, row.length, count), absent -> new ArrayList<>())
                        .add(half);
        for (Delta delta : deltas) {
            if (delta.removed() != null) {
                add.accept(delta.removed(), new Delta(delta.transactionId(), delta.removed(), null, false));
            }
            if (delta.added() != null) {
                add.accept(delta.added(), new Delta(delta.transactionId(), null, delta.added(), false));
            }
        }
        return byPiece;
    }

    private int[] rowEnds(byte[] group) {
        IntStream.Builder ends = IntStream.builder();
        for (int at = Group.FIRST_ROW; at < group.length; ends.add(at)) {
            at = Cells.skip(group, at, view.width());
        }
        return ends.build().toArray();
    }

    private void removePieces(Key key) {
        Head head = Head.of(groups.get(key), 0);
        for (int number = 0; head != null && number < head.pieces(); number++) {
            pieces.remove(pieceKey(key, number));
        }
    }

    private int pieceOf(byte[] row, int from, int to, int count) {
        IdentityCells identityCells = view.identityCells();
        if (identityCells == null) {
            return (int) Key.hash(row, from, to, 0) & (count - 1);
        }
        byte[] identity = identityCells.of(row, from).bytes();
        return (int) Key.hash(identity, 0, identity.length, 0) & (count - 1);
    }

    private static Key pieceKey(Key key, int number) {
        Buffer bytes = new Buffer().put(key.bytes());
        CellWriter.integer(number, bytes);
        return new Key(bytes.toArray());
    }
}

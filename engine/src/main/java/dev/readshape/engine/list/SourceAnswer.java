package dev.readshape.engine.list;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.source.TimeLimit;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A query's rows from the source. They are all read at once, spilling to a nameless file, so that a slow client keeps
 * no transaction open.
 */
final class SourceAnswer implements Answer {
    private static final int MOST_HELD_BYTES = 1 << 20;
    private static final Duration MOST_TIME = Duration.ofSeconds(60);

    private final SpillFolder spillFolder;
    private final Buffer tail = new Buffer();
    private @Nullable FileChannel spill;
    private long spilledBytes;
    private long spillRead;
    private long rows;
    private Heading heading = new Heading(false, 0, 0, OptionalLong.empty());

    SourceAnswer(SpillFolder spillFolder) {
        this.spillFolder = spillFolder;
    }

    void read(SnapshotRead snapshot, SqlPrinter sql, ListQuery query, boolean counted) {
        try (TimeLimit limit = new TimeLimit(snapshot, MOST_TIME)) {
            limit.run(() -> read(snapshot, limit, sql, query, counted));
        }
    }

    private void read(SnapshotRead snapshot, TimeLimit limit, SqlPrinter sql, ListQuery query, boolean counted) {
        List<ColumnType> types = query.plan().types();
        RowEncoder encoder = query.encoder();
        snapshot.query(sql.query(query.plan()), types, row -> {
            limit.check();
            encoder.beginRow(rows++ == 0, tail);
            for (int output = 0; output < types.size(); output++) {
                encode(row.get(output), output, types.get(output), encoder);
            }
            encoder.endRow(tail);
            if (tail.length() > MOST_HELD_BYTES) {
                spill();
            }
        });
        encoder.end(rows == 0, tail);
        List<Long> total = new ArrayList<>();
        if (counted) {
            snapshot.query(
                    sql.count(query.page().input()),
                    List.of(ColumnType.BIGINT),
                    row -> total.add(row.get(0).asLong()));
        }
        heading = new Heading(
                false,
                query.page().offset(),
                rows,
                total.stream().mapToLong(Long::longValue).findFirst());
    }

    @Override
    public Heading heading() {
        return heading;
    }

    @Override
    public long retainedBytes() {
        return tail.array().length;
    }

    @Override
    public boolean next(Buffer out) {
        try {
            if (spill == null || spillRead == spill.position()) {
                out.put(tail.array(), 0, tail.length());
                return false;
            }
            int at = out.extend(PIECE_BYTES);
            int count = spill.read(ByteBuffer.wrap(out.array(), at, PIECE_BYTES), spillRead);
            out.truncate(at + count);
            spillRead += count;
            return true;
        } catch (IOException e) {
            throw storageFailed(e);
        }
    }

    @Override
    public void close() {
        spillFolder.give(spilledBytes);
        spilledBytes = 0;
        try {
            if (spill != null) {
                spill.close();
            }
        } catch (IOException e) {
            throw storageFailed(e);
        }
    }

    /** A source with no type for JSON gives it as text. */
    private void encode(Value value, int output, ColumnType type, RowEncoder encoder) {
        (type.kind() == ValueKind.JSON && value.isText() ? Value.ofJson(new Buffer().put(value.asBytes())) : value)
                .encode(output, encoder, tail);
    }

    private void spill() {
        spillFolder.take(tail.length());
        spilledBytes += tail.length();
        try {
            if (spill == null) {
                spill = spillFolder.open();
            }
            for (ByteBuffer bytes = ByteBuffer.wrap(tail.array(), 0, tail.length()); bytes.hasRemaining(); ) {
                spill.write(bytes);
            }
            tail.truncate(0);
        } catch (IOException e) {
            throw storageFailed(e);
        }
    }

    private static ReadshapeException storageFailed(IOException cause) {
        return new ReadshapeException(
                ErrorCode.STORAGE_FAILED,
                "cannot hold this answer in the data folder: " + cause.getMessage(),
                "free some space, or ask for fewer rows with limit",
                cause);
    }
}

package dev.readshape.proxy.adopt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.JsonValues;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.postgres.ValueReaders;
import dev.readshape.proxy.text.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the values of a statement's calls, as the parameters of the query that it became. */
final class CallReader {
    private static final ThreadLocal<Buffer> SCRATCH = ThreadLocal.withInitial(Buffer::new);
    private static final Map<String, ColumnType> INTEGERS = Stream.of(
                    ColumnType.of("smallint", ValueKind.SMALLINT), ColumnType.INTEGER, ColumnType.BIGINT)
            .collect(Collectors.toMap(ColumnType::sql, type -> type));

    /** The type is that of one value, so for a list its elements'. */
    private record Readers(ColumnType type, ValueReaders.Reader text, ValueReaders.Reader binary) {}

    private final List<Readers> slots = new ArrayList<>();

    /** Throws {@link Unsupported} where an array of the column's type would not compare as the list did. */
    CallReader(StatementForm form, List<ColumnType> parameters, boolean isUtc) {
        List<Slot.Type> written = form.template().slots();
        for (int i = 0; i < written.size(); i++) {
            ColumnType type = written.get(i).isList() ? parameters.get(i).element() : parameters.get(i);
            if (type == null) {
                throw new Unsupported("a list of " + parameters.get(i).sql());
            }
            ColumnType sent = written.get(i).isList()
                    ? sentInList(written.get(i), form.types().get(i), type)
                    : type;
            slots.add(new Readers(type, ValueReaders.text(sent, isUtc), ValueReaders.binary(sent)));
        }
    }

    /** Null where only the source can tell what a value means. */
    @Nullable
    Key read(Permit.Call call) {
        Buffer key = SCRATCH.get().clear();
        try {
            for (int i = 0; i < slots.size(); i++) {
                Slot slot = call.statement().slots().get(i);
                Readers readers = slots.get(i);
                (slot.type().isList()
                                ? JsonValues.array(IntStream.range(0, slot.size())
                                        .mapToObj(item -> value(call, slot, item, readers))
                                        .toList())
                                : value(call, slot, 0, readers))
                        .writeTo(key);
            }
        } catch (Undecided e) {
            return null;
        }
        return new Key(key.toArray());
    }

    private static ColumnType sentInList(Slot.Type list, String given, ColumnType element) {
        String name = list == Slot.Type.INTEGERS ? "bigint" : list == Slot.Type.UUIDS ? "uuid" : given;
        ColumnType integer = INTEGERS.get(name);
        boolean isText = element.kind() == ValueKind.TEXT && (name.equals("text") || name.equals("character varying"));
        Unsupported.unless(
                name.isEmpty()
                        || name.equals(element.sql())
                        || isText
                        || (integer != null && element.kind().isExactNumber()),
                "a list of %s beside %s".formatted(name, element.sql()));
        return requireNonNullElse(integer, element);
    }

    private static Value value(Permit.Call call, Slot slot, int item, Readers readers) {
        Value value = slot.type().isBound()
                ? requireNonNull(call.bind()).value(slot.items()[item], readers.text(), readers.binary())
                : constant(call.statement().text(), slot.items()[2 * item], slot.items()[2 * item + 1], readers.text());
        Undecided.unless(value.isNull() || readers.type().canHold(value));
        return value;
    }

    private static Value constant(byte[] text, int from, int to, ValueReaders.Reader reader) {
        if (text[from] != '\'') {
            return reader.read(text, from, to);
        }
        byte[] content = new byte[to - from];
        int length = 0;
        for (int at = from + 1; at < to - 1; at += text[at] == '\'' ? 2 : 1) {
            content[length++] = text[at];
        }
        return reader.read(content, 0, length);
    }
}

package dev.readshape.engine.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ClientValues;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.TypeRules;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Turns the text that a client gives for a shape's key into the key. Any thread. */
public final class KeyParser {
    private static final ThreadLocal<Buffer> SCRATCH = ThreadLocal.withInitial(Buffer::new);

    private final List<Column> columns;
    private final List<KeyForm> forms;

    /** Whether the key is one text, compared byte by byte. */
    private final boolean isPlainText;

    KeyParser(List<Column> columns, List<KeyForm> forms) {
        this.columns = columns;
        this.forms = forms;
        isPlainText = columns.size() == 1
                && forms.get(0) == KeyForm.EXACT
                && Set.of(ValueKind.TEXT, ValueKind.ANY_TEXT)
                        .contains(columns.get(0).type().kind());
    }

    public int columnCount() {
        return columns.size();
    }

    /** Takes a part for each column. Empty where no row could have the key. */
    public Optional<Key> parse(List<String> parts) {
        if (!isPlainText) {
            return convert(parts);
        }
        byte[] utf8 = ClientValues.wellFormed(parts.get(0)).getBytes(UTF_8);
        return parse(utf8, 0, utf8.length);
    }

    /** The same for a key of one column, in UTF-8. */
    public Optional<Key> parse(byte[] text, int from, int to) {
        Key key = isPlainText ? Key.ofSimpleText(text, from, to) : null;
        return key != null ? Optional.of(key) : convert(List.of(new String(text, from, to - from, UTF_8)));
    }

    /** As {@link #parse(List)}, but it throws where that is empty. */
    public Key require(List<String> parts) {
        return parse(parts)
                .orElseThrow(
                        () -> findPart(parts, (type, text) -> type.parse(text).isEmpty())
                                .orElseThrow());
    }

    /** The error for a part that is {@linkplain TypeRules#isStray stray text}, if any is. */
    public Optional<ReadshapeException> findStrayText(List<String> parts) {
        return findPart(parts, (type, text) -> type.rules().isStray(text));
    }

    private Optional<ReadshapeException> findPart(List<String> parts, BiPredicate<ColumnType, String> wrong) {
        for (int i = 0; i < parts.size(); i++) {
            Column column = columns.get(i);
            if (wrong.test(column.type(), parts.get(i))) {
                return Optional.of(ClientValues.notAValue(column.name(), column.type(), parts.get(i)));
            }
        }
        return Optional.empty();
    }

    private Optional<Key> convert(List<String> parts) {
        Buffer key = SCRATCH.get().clear();
        for (int i = 0; i < parts.size(); i++) {
            ColumnType type = columns.get(i).type();
            Optional<Value> part = type.parse(ClientValues.checked(type, parts.get(i)));
            if (part.isEmpty()) {
                return Optional.empty();
            }
            forms.get(i).write(part.get(), key);
        }
        return Optional.of(new Key(key.toArray()));
    }
}

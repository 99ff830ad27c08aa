package dev.readshape.proxy.adopt;

import dev.readshape.engine.query.AdoptedQuery;
import dev.readshape.engine.query.AnswerForm;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.postgres.ValueReaders;
import dev.readshape.postgres.ValueWriters;
import dev.readshape.proxy.wire.Bind;
import dev.readshape.proxy.wire.DataRowEncoder;
import dev.readshape.proxy.wire.Formats;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How memory answers one statement for the sessions of one context. Any thread. */
public final class MemoryRoute {
    private final AdoptedQuery query;
    private final CallReader calls;
    private final int contextId;

    /** For each column; null where only the source can write it so. */
    private final ValueWriters.@Nullable Writer[] textWriters;

    private final ValueWriters.@Nullable Writer[] binaryWriters;

    /** Unless it {@code mayEvaluate}, memory only keeps what the source has answered such sessions. */
    MemoryRoute(StatementForm form, AdoptedQuery query, Permit permit, boolean mayEvaluate) {
        this.query = query;
        contextId = permit.context.id;
        Description description = query.query().compiled().description();
        Set<ValueKind> unusual = permit.context.unusualKinds;
        calls = new CallReader(form, description.parameters(), !unusual.contains(ValueKind.TIMESTAMP_TZ));
        textWriters = new ValueWriters.Writer[permit.columns().width()];
        binaryWriters = new ValueWriters.Writer[textWriters.length];
        boolean isExact = mayEvaluate
                && description.types().size() == textWriters.length
                && description.parameters().stream().allMatch(ValueReaders::isChecked);
        for (int i = 0; isExact && i < textWriters.length; i++) {
            ColumnType type = description.types().get(i);
            if (ValueWriters.isOfType(permit.columns().typeId(i), type)) {
                textWriters[i] = unusual.contains(type.kind()) ? null : ValueWriters.text(type);
                binaryWriters[i] = ValueWriters.binary(type);
            }
        }
    }

    /** In a transaction the time is that of its start, which only the source knows. */
    public boolean readsClock() {
        return query.query().compiled().description().clock() != Description.ClockUse.NONE;
    }

    /** Appends a call's DataRow messages, and returns true, if memory can give them at once. */
    public boolean read(Permit.Call call, Buffer out) {
        Key key = calls.read(call);
        return key != null && query.read(key, formOf(call), out);
    }

    /** As {@link AdoptedQuery#beforeAskingSource}, for the same messages. */
    public Optional<Consumer<byte[]>> beforeAskingSource(Permit.Call call) {
        Key key = calls.read(call);
        return key == null ? Optional.empty() : query.beforeAskingSource(key, formOf(call));
    }

    private AnswerForm formOf(Permit.Call call) {
        Bind bind = call.bind();
        Formats formats = bind == null ? Formats.TEXT : bind.resultFormats();
        ValueWriters.Writer[] writers = new ValueWriters.Writer[textWriters.length];
        byte[] mark = new byte[Integer.BYTES + writers.length / Byte.SIZE + 1];
        ByteBuffer.wrap(mark).putInt(contextId);
        boolean canEncode = writers.length > 0;
        for (int i = 0; i < writers.length; i++) {
            boolean isBinary = formats.isBinary(i);
            ValueWriters.Writer writer = (isBinary ? binaryWriters : textWriters)[i];
            mark[Integer.BYTES + i / Byte.SIZE] |= (byte) (isBinary ? 1 << i % Byte.SIZE : 0);
            canEncode &= writer != null;
            if (writer != null) {
                writers[i] = writer;
            }
        }
        return new AnswerForm(mark, canEncode ? new DataRowEncoder(writers) : null);
    }
}

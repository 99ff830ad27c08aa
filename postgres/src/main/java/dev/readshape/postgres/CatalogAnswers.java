package dev.readshape.postgres;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.jr.ob.JSON;
import com.fasterxml.jackson.jr.ob.JacksonJrExtension;
import com.fasterxml.jackson.jr.ob.api.ExtensionContext;
import com.fasterxml.jackson.jr.ob.api.ReaderWriterProvider;
import com.fasterxml.jackson.jr.ob.api.ValueReader;
import com.fasterxml.jackson.jr.ob.api.ValueWriter;
import com.fasterxml.jackson.jr.ob.impl.JSONReader;
import com.fasterxml.jackson.jr.ob.impl.JSONWriter;
import com.fasterxml.jackson.jr.type.ResolvedType;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.TypeRules;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers by question, which can be kept as JSON. Each is a record or a plain value. Any thread. */
final class CatalogAnswers {
    /** It changes with any record that an answer holds. */
    private static final int FORMAT = 1;

    private static final String REFUSED = "refused: ";

    /** Why the database would not take some SQL. */
    public record Refused(String message, int line) {}

    /** What is saved. */
    public record Content(int format, Map<String, Object> answers) {}

    private final Map<String, Object> answers = new ConcurrentHashMap<>();

    /** Throws where the text is damaged, or of another format. */
    static CatalogAnswers parse(String saved) throws IOException {
        Content content = Mapper.JSON_MAPPER.beanFrom(Content.class, saved);
        if (content.format() != FORMAT) {
            throw new IOException("it has format " + content.format());
        }
        CatalogAnswers parsed = new CatalogAnswers();
        parsed.answers.putAll(content.answers());
        return parsed;
    }

    void put(String question, Object answer) {
        answers.put(question, answer);
    }

    /** Asks only where it has no answer. An {@link IllegalArgumentException} is an answer too, and is thrown again each time. */
    <T> T get(String question, Class<T> type, Supplier<T> ask) {
        Optional<Refused> refused = find(REFUSED + question, Refused.class);
        if (refused.isPresent()) {
            throw new Statement.Refusal(refused.get().message(), refused.get().line());
        }
        Optional<T> known = find(question, type);
        if (known.isPresent()) {
            return known.get();
        }
        try {
            T answer = ask.get();
            put(question, answer);
            return answer;
        } catch (IllegalArgumentException e) {
            int line = e instanceof Statement.Refusal located ? located.line() : 0;
            put(REFUSED + question, new Refused(String.valueOf(e.getMessage()), line));
            throw e;
        }
    }

    String save() {
        try {
            return Mapper.JSON_MAPPER.asString(new Content(FORMAT, new TreeMap<>(answers)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What has been parsed is still maps and lists. An answer that does not fit its type is as good as none. */
    private <T> Optional<T> find(String question, Class<T> type) {
        Object answer = answers.get(question);
        try {
            return answer == null || type.isInstance(answer)
                    ? Optional.ofNullable(type.cast(answer))
                    : Optional.of(Mapper.JSON_MAPPER.beanFrom(type, Mapper.JSON_MAPPER.asString(answer)));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Adds the two types that the library lacks: sets of names, and a type's rules, which go by their name. */
    private static final class Mapper extends ReaderWriterProvider {
        static final JSON JSON_MAPPER = JSON.builder()
                .enable(JSON.Feature.FAIL_ON_UNKNOWN_BEAN_PROPERTY)
                // A record's own isSomething() would be written too, and then refused.
                .disable(JSON.Feature.USE_IS_GETTERS)
                .register(new JacksonJrExtension() {
                    @Override
                    protected void register(ExtensionContext context) {
                        context.insertProvider(new Mapper());
                    }
                })
                .build();

        @Override
        public @Nullable ValueReader findValueReader(JSONReader reader, Class<?> type) {
            return type != TypeRules.class
                    ? null
                    : new ValueReader(type) {
                        @Override
                        public Object read(JSONReader context, JsonParser in) throws IOException {
                            return PostgresTypes.rulesNamed(in.getText());
                        }
                    };
        }

        @Override
        public @Nullable ValueReader findCollectionReader(
                JSONReader reader, Class<?> type, ResolvedType elementType, ValueReader ofElements) {
            return type != Set.class
                    ? null
                    : new ValueReader(type) {
                        @Override
                        public Object read(JSONReader context, JsonParser in) throws IOException {
                            return Set.copyOf(context.readListOf(String.class));
                        }
                    };
        }

        @Override
        public @Nullable ValueWriter findValueWriter(JSONWriter writer, Class<?> type) {
            return !TypeRules.class.isAssignableFrom(type)
                    ? null
                    : new ValueWriter() {
                        @Override
                        public void writeValue(JSONWriter context, JsonGenerator out, Object rules) throws IOException {
                            out.writeString(rules.toString());
                        }

                        @Override
                        public Class<?> valueType() {
                            return type;
                        }
                    };
        }
    }
}

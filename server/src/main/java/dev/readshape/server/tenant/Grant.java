package dev.readshape.server.tenant;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.Engine;
import dev.readshape.model.Argument;
import dev.readshape.model.ReadAccess;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.value.ClientValues;
import dev.readshape.plan.value.JsonValues;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one reader may read of one shape. A request that its own words rule out is refused before any row is looked at. A document that
 * only its row rules out counts as absent. So neither tells whether a row exists.
 */
public final class Grant {
    /** That of whoever has the server's own token. */
    public static final Grant ALL = new Grant(List.of(), () -> {});

    private record Claimed(ReadAccess.Match match, String claim) {
        boolean allows(String text) {
            return text.equals(claim)
                    || match.type()
                            .parse(ClientValues.checked(match.type(), text))
                            .filter(value -> match.type().parse(claim).equals(Optional.of(value)))
                            .isPresent();
        }

        void require(String text) {
            if (!allows(text)) {
                throw refusal();
            }
        }

        ReadshapeException refusal() {
            return new ReadshapeException(
                    ErrorCode.FORBIDDEN,
                    "this token may read only where %s equals its claim %s".formatted(match.name(), match.claim()),
                    "give that value");
        }
    }

    private final List<Claimed> claimed;
    private final Runnable confirmation;

    private Grant(List<Claimed> claimed, Runnable confirmation) {
        this.claimed = claimed;
        this.confirmation = confirmation;
    }

    /** Throws unless the reader may read some of the shape. The tenant is null for one that may read everything. */
    public static Grant of(@Nullable Tenant tenant, Engine engine, ShapeKind kind, String name) {
        if (tenant == null) {
            return ALL;
        }
        Supplier<ReadAccess> present = () -> {
            tenant.requireUnexpired();
            return access(engine, kind, name);
        };
        ReadAccess access = present.get();
        return new Grant(
                access.matches().stream().map(match -> claimed(tenant, match)).toList(), () -> {
                    if (!present.get().equals(access)) {
                        throw new ReadshapeException(
                                ErrorCode.OVERLOADED, "the model has changed during this read", "try again");
                    }
                });
    }

    /** Call it between the read and its answer, since a reload or the token's end may have come meanwhile. */
    public void confirm() {
        confirmation.run();
    }

    /** Takes the parts of a key or a partition. */
    public void requireKey(List<String> parts) {
        for (Claimed each : claimed) {
            int place = each.match().place();
            if (place >= parts.size()) {
                throw each.refusal();
            } else if (place >= 0) {
                each.require(parts.get(place));
            }
        }
    }

    /** The partition to read. One that is left out is the tenant's own, where the claims name all of it. */
    public List<String> partition(List<String> given, Shape list) {
        if (given.isEmpty()
                && !claimed.isEmpty()
                && claimed.size() == list.key().size()) {
            String[] own = new String[claimed.size()];
            claimed.forEach(each -> own[each.match().place()] = each.claim());
            return List.of(own);
        }
        requireKey(given);
        return given;
    }

    /** A query's arguments, with the claims in their places. */
    public Map<String, Argument> arguments(Map<String, Argument> given) {
        if (claimed.isEmpty()) {
            return given;
        }
        Map<String, Argument> arguments = new HashMap<>(given);
        for (Claimed each : claimed) {
            Argument replaced = arguments.put(each.match().name(), new Argument.Spelled(each.claim()));
            if (replaced instanceof Argument.Spelled spelled) {
                each.require(spelled.text());
            } else if (replaced instanceof Argument.Quoted quoted) {
                each.require(quoted.text());
            } else if (replaced != null) {
                throw each.refusal();
            }
        }
        return arguments;
    }

    /** A search's filters, with those that keep it to the tenant's documents. */
    public Map<String, List<String>> filters(Map<String, List<String>> given) {
        Map<String, List<String>> filters = new LinkedHashMap<>(given);
        for (Claimed each : claimed) {
            List<String> conjunctions = new ArrayList<>(filters.getOrDefault("and", List.of()));
            conjunctions.add(
                    "(%s.eq.%s)".formatted(quoted(requireNonNull(each.match().field())), quoted(each.claim())));
            filters.put("and", conjunctions);
        }
        return filters;
    }

    /** Whether {@link #requireKey} is not enough, so that each document must pass {@link #allows}. */
    public boolean dependsOnRow() {
        return !claimed.isEmpty()
                && claimed.stream().anyMatch(each -> each.match().place() < 0);
    }

    /** Judges the very bytes that are to be sent, which no later change can make wrong. */
    public boolean allows(byte[] document) {
        if (claimed.isEmpty()) {
            return true;
        }
        Map<String, Value> fields = new HashMap<>();
        JsonValues.members(document).forEach(member -> fields.put(member.name(), member.value()));
        return claimed.stream().filter(each -> each.match().field() != null).allMatch(each -> {
            Value value = fields.getOrDefault(each.match().field(), Value.NULL);
            return !value.isNull() && each.allows(value.plain());
        });
    }

    private static Claimed claimed(Tenant tenant, ReadAccess.Match match) {
        return tenant.claim(match.claim())
                .filter(claim -> match.type().parse(claim).isPresent())
                .map(claim -> new Claimed(match, claim))
                .orElseThrow(() -> new ReadshapeException(
                        ErrorCode.FORBIDDEN,
                        "the token has no claim %s that is a value of %s".formatted(match.claim(), match.name()),
                        "have its issuer add one"));
    }

    /** The model is asked first, so that no error tells of a shape that is closed. */
    private static ReadAccess access(Engine engine, ShapeKind kind, String name) {
        ModelSpec model = engine.model();
        boolean isOpen = kind == ShapeKind.QUERY
                ? model.queries().stream()
                        .anyMatch(spec ->
                                spec.access() != null && spec.name().value().equals(name))
                : model.shapes().stream()
                        .anyMatch(spec -> spec.access() != null
                                && spec.kind() == kind
                                && spec.name().value().equals(name));
        ReadAccess access = !isOpen
                ? null
                : switch (kind) {
                    case DOCUMENT -> engine.documents(name).shape().access();
                    case LIST -> engine.list(name).shape().access();
                    case QUERY -> engine.query(name).query().access();
                };
        if (access == null) {
            throw Tenant.forbidden();
        }
        return access;
    }

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}

package dev.readshape.server.tenant;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.Argument;
import dev.readshape.model.ReadAccess;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.ClientValues;
import dev.readshape.plan.value.JsonValues;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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

    /** Throws where the tenant lacks a claim. The confirmation throws once the grant no longer holds. */
    static Grant of(Tenant tenant, ReadAccess access, Runnable confirmation) {
        return new Grant(
                access.matches().stream().map(match -> claimed(tenant, match)).toList(), confirmation);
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
        for (Claimed each : claimed) {
            String field = each.match().field();
            if (field != null) {
                Value value = JsonValues.field(document, field);
                if (value.isNull() || !each.allows(value.plain())) {
                    return false;
                }
            }
        }
        return true;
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

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}

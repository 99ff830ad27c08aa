package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.readshape.engine.KeyNames;
import dev.readshape.engine.QueryShape;
import dev.readshape.model.Argument;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.server.Connection;
import dev.readshape.server.tenant.Grant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A query, whose calls have Redis names: its own, and then a colon and a value for each parameter. */
final class QueryCommand {
    final QueryShape shape;
    private final byte[] prefix;

    QueryCommand(QueryShape shape) {
        this.shape = shape;
        prefix = shape.name().getBytes(UTF_8);
    }

    boolean owns(byte[] name, int from, int to) {
        int end = from + prefix.length;
        return (end == to || (end < to && name[end] == ':'))
                && Arrays.equals(prefix, 0, prefix.length, name, from, end);
    }

    /** The call that one of its names stands for. A wrong one throws, since nil would pass for "no such row". */
    Key call(byte[] name, int from, int to, Grant grant) {
        NamedQuery query = shape.query();
        int start = from + prefix.length + 1;
        List<Argument> arguments = new ArrayList<>(query.parameters().size());
        if (start <= to) {
            for (String value : KeyNames.split(
                    new String(name, start, to - start, UTF_8),
                    query.parameters().size())) {
                arguments.add(new Argument.Spelled(value));
            }
        }
        Map<String, Argument> named =
                grant.equals(Grant.ALL) || arguments.size() > query.parameters().size()
                        ? null
                        : grant.arguments(byName(query, arguments));
        try {
            return named == null ? query.call(arguments) : query.call(named);
        } catch (ReadshapeException e) {
            throw new ReadshapeException(e.code(), e.getMessage(), usage(query), e);
        }
    }

    CompletableFuture<Optional<byte[]>> fetch(Key call, Connection client) {
        return client.paced(
                shape.fetch(call).thenApply(QueryShape.Fetched::json),
                found -> found.map(json -> json.length).orElse(0));
    }

    private static Map<String, Argument> byName(NamedQuery query, List<Argument> arguments) {
        return IntStream.range(0, arguments.size())
                .boxed()
                .collect(Collectors.toMap(place -> query.parameters().get(place).name(), arguments::get));
    }

    private static String usage(NamedQuery query) {
        return "write " + query.name()
                + query.parameters().stream()
                        .map(each -> ":<" + each.name() + ">")
                        .collect(joining())
                + (query.parameters().size() > 1 ? ", with : and % inside a value as %3A and %25" : "");
    }
}

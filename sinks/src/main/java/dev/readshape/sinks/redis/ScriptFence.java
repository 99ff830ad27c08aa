package dev.readshape.sinks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.sinks.delivery.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/** For a cluster, where only a script may write the keys of many slots. */
record ScriptFence(Primaries primaries, Claim claim) implements Fence {
    private static final byte[] ABSENT = {};

    /** The documents' keys are arguments, because a cluster refuses declared keys that span slots. */
    private static final String SCRIPT = """
            local writer = redis.call('HGET', KEYS[1], 'writer')
            if writer ~= ARGV[1] then return writer end
            local call, argv = redis.call, ARGV
            for i = 2, #argv, 2 do
              if argv[i + 1] == '' then call('DEL', argv[i]) else call('SET', argv[i], argv[i + 1]) end
            end
            return writer""";

    @Override
    public void write(List<Sink.Entry<String>> entries) {
        Map<Connection, CommandArguments> filling = new HashMap<>();
        List<Connection> awaited = new ArrayList<>();
        BiConsumer<Connection, CommandArguments> send = (node, script) -> {
            node.sendCommand(script);
            awaited.add(node);
        };
        for (Sink.Entry<String> entry : entries) {
            byte[] key = entry.id().getBytes(UTF_8);
            Connection node = primaries.owner(key);
            CommandArguments script = filling.computeIfAbsent(node, this::script)
                    .add(key)
                    .add(new UncopiedBytes(entry.json().orElse(ABSENT)));
            if (script.size() > 2 * KEYS_PER_WRITE) {
                send.accept(node, script);
                filling.remove(node);
            }
        }
        filling.forEach(send);
        awaited.forEach(claim::check);
    }

    private CommandArguments script(Connection node) {
        return new CommandArguments(Command.EVAL)
                .add(SCRIPT)
                .add(1)
                .add(claim.marker(node))
                .add(claim.writer());
    }
}

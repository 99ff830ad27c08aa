package dev.readshape.sinks.redis;

import dev.readshape.sinks.delivery.Sink;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisException;

/** For a single server, which spends far less on a transaction than on a script. */
record WatchFence(Connection node, Claim claim) implements Fence {
    /** Each transaction is sent while the one before it runs. Only its {@code EXEC} waits for the marker to be seen. */
    @Override
    public void write(List<Sink.Entry<String>> entries) {
        for (int from = 0; from < entries.size(); from += KEYS_PER_WRITE) {
            node.sendCommand(Command.WATCH, claim.marker(node));
            claim.ask(node);
            node.sendCommand(Command.MULTI);
            List<CommandArguments> writes =
                    writes(entries.subList(from, Math.min(entries.size(), from + KEYS_PER_WRITE)));
            writes.forEach(node::sendCommand);
            boolean executed = from == 0 || awaitExec();
            node.getOne();
            checkClaim(executed);
            for (int replies = 1 + writes.size(); replies > 0; replies--) {
                node.getOne();
            }
            node.sendCommand(Command.EXEC);
        }
        if (!entries.isEmpty() && !awaitExec()) {
            claim.ask(node);
            checkClaim(false);
        }
    }

    /** The marker says why a transaction was not executed. */
    private void checkClaim(boolean executed) {
        claim.check(node);
        if (!executed) {
            throw new JedisException("the marker on " + node.getHostAndPort() + " changed during a write");
        }
    }

    private boolean awaitExec() {
        List<Object> replies = node.getObjectMultiBulkReply();
        if (replies == null) {
            return false;
        }
        for (Object reply : replies) {
            if (reply instanceof JedisException failure) {
                throw failure;
            }
        }
        return true;
    }

    private static List<CommandArguments> writes(List<Sink.Entry<String>> entries) {
        CommandArguments set = new CommandArguments(Command.MSET);
        CommandArguments delete = new CommandArguments(Command.DEL);
        for (Sink.Entry<String> entry : entries) {
            entry.json()
                    .ifPresentOrElse(
                            json -> set.add(entry.id()).add(new UncopiedBytes(json)), () -> delete.add(entry.id()));
        }
        return Stream.of(set, delete).filter(command -> command.size() > 1).toList();
    }
}

package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.readshape.engine.layout.KeyParser;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.server.ReadBuffer;
import dev.readshape.server.Scratch;
import dev.readshape.server.tenant.Grant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The GETs of one shape that start a pipeline. They are read together, so that their waits for memory overlap. */
final class GetRun {
    private static final int MOST_COMMANDS = 32;
    private static final int MOST_REPLY_BYTES = 64 << 10;
    private static final byte[] GET = "GET".getBytes(US_ASCII);

    private final ReadBuffer input;
    private final ShortCommand command;
    private final Reply reply;
    private final Buffer json = Scratch.buffer();
    private final List<Key> keys = new ArrayList<>(MOST_COMMANDS);

    /** Where each command ends in the input. */
    private final int[] ends = new int[MOST_COMMANDS];

    private int answered;

    private GetRun(ReadBuffer input, ShortCommand command, Reply reply) {
        this.input = input;
        this.command = command;
        this.reply = reply;
    }

    /**
     * Answers as many as memory can answer at once, or one call of a query, and returns how many. Anything out of the ordinary stays in the
     * input, for {@link ReadCommands#get} to meet.
     */
    static int answer(ReadBuffer input, Keyspace keyspace, RespSession session) {
        ShortCommand command = new ShortCommand(input);
        if (!command.peek() || !isGet(command)) {
            return 0;
        }
        NamedShape shape = keyspace.find(command.bytes(), command.start(1), command.end(1));
        if (shape == null) {
            return answerCall(command, keyspace, session) ? 1 : 0;
        }
        GetRun run = new GetRun(input, command, session.reply);
        try {
            keyspace.requireCurrent(session);
            run.gather(shape);
            shape.documents.readRun(run.keys, run.json, run::reply);
        } catch (ReadshapeException e) {
            // That GET will fail by itself.
        }
        return run.answered;
    }

    /** A call that memory cannot answer is fetched from here, since trying memory again would repeat its work. */
    private static boolean answerCall(ShortCommand command, Keyspace keyspace, RespSession session) {
        QueryCommand query = keyspace.findQuery(command.bytes(), command.start(1), command.end(1));
        if (query == null) {
            return false;
        }
        try {
            keyspace.requireCurrent(session);
            Key call = query.call(command.bytes(), command.start(1), command.end(1), Grant.ALL);
            Buffer json = Scratch.buffer();
            switch (query.shape.read(call, json)) {
                case FOUND -> session.reply.bulk(json.array(), json.length());
                case ABSENT -> session.reply.nothing();
                case NOT_HELD ->
                    session.later(
                            query.fetch(call, session.connection), found -> session.reply.bulk(found.orElse(null)));
            }
        } catch (RuntimeException e) {
            session.reply.failure(e);
        }
        command.consume();
        return true;
    }

    private static boolean isGet(ShortCommand command) {
        return command.words() == 2 && command.isNamed(GET);
    }

    private void gather(NamedShape shape) {
        KeyParser parser = shape.documents.keyParser();
        do {
            Optional<Key> key = shape.key(parser, command.bytes(), command.start(1), command.end(1));
            if (key.isEmpty()) {
                return;
            }
            ends[keys.size()] = command.end();
            keys.add(key.get());
        } while (keys.size() < MOST_COMMANDS && command.peekFurther() && isGet(command));
    }

    private boolean reply(Outcome outcome) {
        if (outcome == Outcome.FOUND) {
            reply.bulk(json.array(), json.length());
        } else {
            reply.nothing();
        }
        input.consume(ends[answered++] - input.start());
        return reply.unsentBytes() < MOST_REPLY_BYTES;
    }
}

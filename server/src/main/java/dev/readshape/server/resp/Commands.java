package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.Engine;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.Address;
import dev.readshape.server.Network;
import dev.readshape.server.ReadBuffer;
import dev.readshape.server.TransactionIds;
import dev.readshape.server.resp.RespCommand.Kind;
import dev.readshape.server.tenant.Tenant;
import dev.readshape.writes.counter.Counters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The Redis interface to an engine: every command, and what a client must have done to run it. */
public final class Commands {
    private static final Set<String> WRITES = Set.of("""
            APPEND BLPOP BRPOP COPY DEL EXPIRE EXPIREAT FLUSHALL FLUSHDB GETDEL GETEX GETSET HDEL HINCRBY HINCRBYFLOAT
            HMSET HSET HSETNX INCRBYFLOAT JSON.ARRAPPEND JSON.CLEAR JSON.DEL JSON.FORGET JSON.MERGE JSON.MSET
            JSON.NUMINCRBY JSON.SET LINSERT LMOVE LPOP LPUSH LREM LSET LTRIM MOVE MSET MSETNX PERSIST PEXPIRE PEXPIREAT
            PFADD PSETEX RENAME RENAMENX RESTORE RPOP RPUSH SADD SET SETBIT SETEX SETNX SETRANGE SMOVE SPOP SREM SWAPDB
            UNLINK XADD XDEL XTRIM ZADD ZINCRBY ZPOPMAX ZPOPMIN ZREM""".split("\\s"));

    /** Those that read by key ask for a {@link Grant}, and the others hold no data. */
    private static final Set<String> FOR_TENANTS = Set.of(
            "GET MGET EXISTS TYPE JSON.GET RS.SYNC PING ECHO SELECT CLIENT READONLY READWRITE COMMAND".split(" ", -1));

    private static final RespCommand UNKNOWN =
            new RespCommand("", -1, Kind.PLAIN, 0, (session, words) -> refuse(words.get(0)));

    private final Map<String, RespCommand> byName = new LinkedHashMap<>();
    private final Keyspace keyspace;
    private final IncrementRun.Reader increments;

    private Commands(Engine engine, Network network) {
        keyspace = new Keyspace(engine);
        ReadCommands reads = new ReadCommands(keyspace);
        increments = new IncrementRun.Reader(engine.feature(Counters.class));
        ScanCommand scan = new ScanCommand(engine);
        ClientCommands clients = new ClientCommands(engine, network);
        add("GET", 2, Kind.PLAIN, 1, reads::get);
        add("MGET", -2, Kind.PLAIN, -1, reads::getMany);
        add("EXISTS", -2, Kind.PLAIN, -1, reads::exists);
        add("TYPE", 2, Kind.PLAIN, 1, reads::type);
        add("JSON.GET", -2, Kind.PLAIN, 1, reads::getJson);
        add("SCAN", -2, Kind.PLAIN, 0, scan::run);
        for (IncrementRun.Verb verb : IncrementRun.Verb.values()) {
            add(verb.name(), verb.arity, Kind.INCREMENT, 1, increment(keyspace, verb));
        }
        add(
                "RS.SYNC",
                -1,
                Kind.PLAIN,
                0,
                (session, words) -> session.later(sync(engine, words), done -> session.reply.ok()));
        add("HELLO", -1, Kind.GREETING, 0, clients::hello);
        add("AUTH", -2, Kind.GREETING, 0, clients::auth);
        add("QUIT", -1, Kind.GREETING, 0, ClientCommands::quit);
        add("PING", -1, Kind.PLAIN, 0, ClientCommands::ping);
        add(
                "ECHO",
                2,
                Kind.PLAIN,
                0,
                (session, words) -> session.reply.bulk(words.get(1).getBytes(UTF_8)));
        add("SELECT", 2, Kind.PLAIN, 0, ClientCommands::select);
        add("CLIENT", -2, Kind.PLAIN, 0, ClientCommands::client);
        add("INFO", -1, Kind.PLAIN, 0, clients::info);
        add("READONLY", 1, Kind.PLAIN, 0, (session, words) -> ClientCommands.acceptStale(session, true));
        add("READWRITE", 1, Kind.PLAIN, 0, (session, words) -> ClientCommands.acceptStale(session, false));
        add("COMMAND", -1, Kind.PLAIN, 0, this::describe);
    }

    /** Returns the address as bound. */
    public static Address listen(Network network, Address address, Engine engine) {
        Commands commands = new Commands(engine, network);
        boolean open = !network.access().needsToken();
        return network.listen(address, channel -> new RespConnection(channel, network.traffic(), commands, open));
    }

    /** As {@link GetRun#answer}. */
    int answerGets(ReadBuffer input, RespSession session) {
        return GetRun.answer(input, keyspace, session);
    }

    /** As {@link IncrementRun.Reader#read}. */
    @Nullable
    IncrementRun readIncrements(ReadBuffer input) {
        return increments.read(input);
    }

    RespCommand find(String name) {
        RespCommand exact = byName.get(name);
        return exact != null ? exact : byName.getOrDefault(name.toUpperCase(Locale.ROOT), UNKNOWN);
    }

    void run(RespCommand command, RespSession session, List<String> words) {
        if (!session.authenticated && command.kind() != Kind.GREETING) {
            throw ClientCommands.needsToken();
        }
        if (session.tenant != null && command.kind() != Kind.GREETING) {
            session.tenant.requireUnexpired();
        }
        String name = words.get(0);
        if (session.inTransaction || name.equalsIgnoreCase("MULTI")) {
            // Clients send all of a transaction before they read that MULTI failed, so none of it may run.
            session.inTransaction = !name.equalsIgnoreCase("EXEC") && !name.equalsIgnoreCase("DISCARD");
            throw new Refusal(
                    session.inTransaction ? "ERR" : "EXECABORT",
                    "there are no transactions, so nothing from MULTI to EXEC is run",
                    "use a pipeline without a transaction; MGET reads from one moment");
        }
        if (session.tenant != null && command.kind() != Kind.GREETING && !FOR_TENANTS.contains(command.name())) {
            throw Tenant.forbidden();
        }
        if (!command.takes(words.size())) {
            throw new Refusal(
                    "ERR",
                    "wrong number of arguments for '%s' command".formatted(name.toLowerCase(Locale.ROOT)),
                    "it takes what it takes in Redis");
        }
        command.action().run(session, words);
    }

    private static CompletableFuture<Boolean> sync(Engine engine, List<String> words) {
        if (words.size() > 2) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "RS.SYNC takes one transaction's id at most",
                    "give the last write's id, or none");
        }
        return words.size() == 1 ? engine.sync() : engine.sync(TransactionIds.parse(words.get(1)));
    }

    private void add(String name, int arity, Kind kind, int lastKey, RespCommand.Action action) {
        byName.put(name, new RespCommand(name, arity, kind, lastKey, action));
    }

    private static RespCommand.Action increment(Keyspace keyspace, IncrementRun.Verb verb) {
        return (session, words) -> session.later(
                keyspace.increment(words.get(1), verb.amount(words.get(words.size() - 1))), session.reply::integer);
    }

    private void describe(RespSession session, List<String> words) {
        List<RespCommand> named = words.size() > 2
                ? words.stream()
                        .skip(2)
                        .map(this::find)
                        .filter(command -> !command.equals(UNKNOWN))
                        .toList()
                : List.copyOf(byName.values());
        session.reply.value(
                switch (words.size() == 1 ? "INFO" : words.get(1).toUpperCase(Locale.ROOT)) {
                    case "INFO" -> named.stream().map(RespCommand::description).toList();
                    case "COUNT" -> byName.size();
                    case "DOCS" -> Map.of();
                    default -> throw Refusal.syntax("COMMAND [COUNT | DOCS | INFO name ...]");
                });
    }

    private static void refuse(String name) {
        throw WRITES.contains(name.toUpperCase(Locale.ROOT))
                ? Keyspace.readOnly()
                : new Refusal("ERR", "unknown command '%s'".formatted(name), "COMMAND lists those that Readshape has");
    }
}

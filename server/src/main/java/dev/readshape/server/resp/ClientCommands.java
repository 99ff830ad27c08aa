package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.Engine;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.Network;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What clients send on connecting. */
record ClientCommands(Engine engine, Network network) {
    /** Clients choose what to send by the version of Redis, and this is the one whose commands are followed. */
    private static final String REDIS_VERSION = "7.0.0";

    private static final int MOST_NAME_CHARS = 256;
    private static final String HELLO_USAGE = "HELLO [2 | 3 [AUTH default TOKEN] [SETNAME name]]";

    void hello(RespSession session, List<String> words) {
        long version = words.size() == 1 ? session.reply.version() : Refusal.integer(words.get(1));
        if (version != 2 && version != 3) {
            throw new Refusal("NOPROTO", "unsupported protocol version", "use 2 or 3");
        }
        int at = 2;
        while (at < words.size()) {
            if (words.get(at).equalsIgnoreCase("AUTH") && at + 2 < words.size()) {
                authenticate(session, words.get(at + 2));
                at += 3;
            } else if (words.get(at).equalsIgnoreCase("SETNAME") && at + 1 < words.size()) {
                rename(session, words.get(at + 1));
                at += 2;
            } else {
                throw Refusal.syntax(HELLO_USAGE);
            }
        }
        if (!session.authenticated) {
            throw needsToken();
        }
        session.reply.useVersion((int) version);
        Map<String, Object> greeting = new LinkedHashMap<>();
        greeting.put("server", "readshape");
        greeting.put("version", REDIS_VERSION);
        greeting.put("proto", version);
        greeting.put("id", session.id);
        greeting.put("mode", "standalone");
        greeting.put("role", "master");
        greeting.put("modules", List.of());
        session.reply.value(greeting);
    }

    /** There are no users, so a user name is passed over. */
    void auth(RespSession session, List<String> words) {
        if (words.size() > 3) {
            throw Refusal.syntax("AUTH [default] TOKEN");
        }
        authenticate(session, words.get(words.size() - 1));
        session.reply.ok();
    }

    void info(RespSession session, List<String> words) {
        session.reply.text("""
                # Server
                redis_version:%s
                redis_mode:standalone
                server_name:readshape

                # Clients
                connected_clients:%s

                # Persistence
                loading:0

                # Replication
                role:master

                # Readshape
                ready:%s
                age_millis:%s
                """.formatted(
                        REDIS_VERSION,
                        network.traffic().connections().used(),
                        engine.isReady() ? 1 : 0,
                        engine.ageMillis().orElse(0))
                .replace("\n", "\r\n"));
    }

    static void client(RespSession session, List<String> words) {
        switch (words.get(1).toUpperCase(Locale.ROOT) + " " + (words.size() - 2)) {
            case "ID 0" -> session.reply.integer(session.id);
            case "GETNAME 0" -> session.reply.bulk(session.name == null ? null : session.name.getBytes(UTF_8));
            case "SETNAME 1" -> {
                rename(session, words.get(2));
                session.reply.ok();
            }
            case "SETINFO 2", "NO-EVICT 1", "NO-TOUCH 1" -> session.reply.ok();
            default ->
                throw new Refusal(
                        "ERR",
                        "unknown subcommand '%s'".formatted(words.get(1)),
                        "CLIENT takes ID, GETNAME, SETNAME and SETINFO");
        }
    }

    static void ping(RespSession session, List<String> words) {
        if (words.size() == 1) {
            session.reply.status("PONG");
        } else {
            session.reply.text(words.get(1));
        }
    }

    static void select(RespSession session, List<String> words) {
        if (Refusal.integer(words.get(1)) != 0) {
            throw new Refusal("ERR", "DB index is out of range", "use database 0");
        }
        session.reply.ok();
    }

    static void acceptStale(RespSession session, boolean accepted) {
        session.acceptsStale = accepted;
        session.reply.ok();
    }

    static void quit(RespSession session, List<String> words) {
        session.leaving = true;
        session.reply.ok();
    }

    static Refusal needsToken() {
        return new Refusal("NOAUTH", "Authentication required", "give the value of READSHAPE_TOKEN as the password");
    }

    private void authenticate(RespSession session, String token) {
        try {
            session.tenant = network.access().identify(token.getBytes(UTF_8));
        } catch (ReadshapeException e) {
            throw new Refusal("WRONGPASS", e.getMessage(), e.hint());
        }
        session.authenticated = true;
    }

    private static void rename(RespSession session, String name) {
        if (name.length() > MOST_NAME_CHARS) {
            throw new Refusal("ERR", "a client's name may have %s characters".formatted(MOST_NAME_CHARS), "shorten it");
        }
        session.name = name.isEmpty() ? null : name;
    }
}

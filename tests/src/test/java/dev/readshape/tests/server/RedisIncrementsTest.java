package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.server.Access;
import dev.readshape.server.Limits;
import dev.readshape.writes.counter.Counters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Pipelines of increments, which are read in runs, give what each command would alone. */
class RedisIncrementsTest {
    private final Shop shop = new Shop();

    @AfterEach
    void close() {
        shop.close();
    }

    @Test
    void agreeWithAModelHoweverTheInputIsCut() {
        Random random = new Random(1);
        Map<String, Long> counts = new HashMap<>();
        for (int round = 0; round < 8; round++) {
            StringBuilder commands = new StringBuilder();
            StringBuilder expected = new StringBuilder();
            for (int i = 0; i < (round == 0 ? 40 : 1500); i++) {
                String key = random.nextBoolean() ? "views:a" : "views:b";
                long by = random.nextInt(2001) - 1000L;
                List<String> turn = switch (random.nextInt(40)) {
                    case 0 -> List.of("INCRBY " + key + " " + Long.MAX_VALUE + "0", "-ERR");
                    case 1 -> List.of("DECRBY " + key + " " + Long.MIN_VALUE, "-ERR");
                    case 2 -> List.of("INCR views:none", "-ERR");
                    case 3 -> List.of("INCR " + key + " 1", "-ERR");
                    case 4 -> List.of("INCR viewsa", "-READONLY");
                    case 5 -> List.of("INCR views:" + "x".repeat(1000), "-ERR");
                    case 6, 7, 8 -> List.of("decr " + key, ":" + counts.merge(key, -1L, Long::sum));
                    case 9, 10, 11 -> List.of("IncrBy " + key + " " + by, ":" + counts.merge(key, by, Long::sum));
                    case 12, 13 -> List.of("DECRBY " + key + " " + by, ":" + counts.merge(key, -by, Long::sum));
                    default -> List.of("INCR " + key, ":" + counts.merge(key, 1L, Long::sum));
                };
                commands.append(Wire.command(turn.get(0).split(" ", -1)));
                expected.append(turn.get(1)).append("\r\n");
            }
            try (Wire wire = new Wire(shop.redisPort)) {
                Wire sent = round == 0 ? wire.dribble(commands.toString(), 1) : wire.send(commands.toString());
                assertThat(firstWords(sent.finish().rest())).isEqualTo(expected.toString());
            }
            if (round % 3 == 0) {
                shop.fixture.engine().feature(Counters.class).get("views").flush();
            }
            if (round % 2 == 0) {
                shop.commit("UPDATE item SET views = views + 7 WHERE code = 'a'");
                counts.merge("views:a", 7L, Long::sum);
            }
        }
        shop.fixture.engine().feature(Counters.class).get("views").flush();
        assertThat(shop.database.number("SELECT views FROM item WHERE code = 'a'"))
                .isEqualTo(counts.get("views:a"));
    }

    @Test
    void anOverflowFailsAloneAndADeletedRowIsNoticed() {
        String commands = Wire.command("INCRBY", "views:a", Long.toString(Long.MAX_VALUE))
                + Wire.command("INCR", "views:a")
                + Wire.command("INCR", "views:b");
        assertThat(firstWords(Wire.exchange(shop.redisPort, commands)))
                .isEqualTo(":" + Long.MAX_VALUE + "\r\n-ERR\r\n:1\r\n");
        shop.commit("DELETE FROM item WHERE code = 'b'");
        assertThat(Wire.exchange(shop.redisPort, Wire.command("INCR", "views:b")))
                .contains("no row");
    }

    @Test
    void noneCountsInsideATransactionOrBeforeTheToken() {
        String increment = Wire.command("INCR", "views:a");
        assertThat(firstWords(Wire.exchange(shop.redisPort, "MULTI\r\n" + increment + "EXEC\r\n" + increment)))
                .isEqualTo("-ERR\r\n-ERR\r\n-EXECABORT\r\n:1\r\n");
        try (Shop guarded = new Shop(new Access(Shop.TOKEN), Limits.DEFAULT)) {
            String commands = increment + Wire.command("AUTH", Shop.TOKEN) + increment;
            assertThat(firstWords(Wire.exchange(guarded.redisPort, commands))).isEqualTo("-NOAUTH\r\n+OK\r\n:1\r\n");
        }
    }

    private static String firstWords(String replies) {
        return replies.replaceAll(" .*", "");
    }
}

package dev.readshape.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ServersTest {
    @ParameterizedTest
    @EnumSource
    void runsScriptsAndQueries(Database.Kind kind) {
        try (Database database = kind.create()) {
            database.execute("CREATE TABLE t (id int, name text); INSERT INTO t VALUES (1, 'a;b'), (2, NULL)");

            assertThat(database.rows("SELECT * FROM t ORDER BY id"))
                    .containsExactly(List.of("1", "a;b"), Arrays.asList("2", null));
            assertThat(database.number("SELECT id FROM t WHERE name = ?", "a;b"))
                    .isEqualTo(1);
        }
    }

    @Test
    void closingADatabaseDropsItsSlotsAndSessions() throws SQLException {
        Database database = PostgresServer.shared().newDatabase();
        database.execute("SELECT pg_create_logical_replication_slot('left_behind', 'pgoutput')");
        try (Connection session = database.connect();
                Database other = PostgresServer.shared().newDatabase()) {
            database.close();

            assertThat(session.isValid(5)).isFalse();
            assertThat(other.column("SELECT slot_name FROM pg_replication_slots"))
                    .isEmpty();
            assertThat(other.number("SELECT pg_current_xact_id()")).isGreaterThan(1L << 32);
        }
    }

    @Test
    void postgresKeepsItsDataAcrossACrashAndLeavesNothing() {
        PostgresServer server = PostgresServer.launch(Map.of("work_mem", "7MB"));
        try (server) {
            Database database = server.newDatabase();
            database.execute("CREATE TABLE t AS SELECT 42 AS answer");
            server.crash();
            assertThatThrownBy(database::connect).isInstanceOf(SQLException.class);
            server.start();

            assertThat(database.number("SELECT answer FROM t")).isEqualTo(42);
            assertThat(database.string("SHOW work_mem")).isEqualTo("7MB");
        }
        assertThat(server.dataFolder()).doesNotExist();
    }

    @Test
    void redisLoadsWhatItSaved() {
        try (RedisServer redis = RedisServer.launch()) {
            redis.call("SET", "answer", "42");
            redis.call("SAVE");
            redis.stop();
            redis.start();

            assertThat(redis.call("GET", "answer")).isEqualTo("42");
            assertThatThrownBy(() -> redis.call("LPOP", "answer")).hasMessageContaining("WRONGTYPE");
        }
    }
}

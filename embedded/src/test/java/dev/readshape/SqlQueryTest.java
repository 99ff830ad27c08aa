package dev.readshape;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.testkit.Database;
import dev.readshape.testkit.Database.Kind;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SqlQueryTest {
    private static final String MODEL = """
            queries:
              posts:
                sql: SELECT id, body FROM post WHERE author = :author AND id < :before ORDER BY id DESC
                defaults: {before: 100}
              post: {sql: "SELECT id, body FROM post WHERE id = :id", one: true}
              by_body: SELECT id, body FROM post WHERE body = :body
              typed: SELECT id, body FROM post WHERE token = :token AND digest = :digest AND at = :at AND pinned = :pinned AND price = :price
            """;
    private static final String POSTGRES_QUERIES = """
              among: SELECT id, body FROM post WHERE body = ANY(:bodies) ORDER BY id
              described: SELECT id, body FROM post WHERE body = CAST(:post AS jsonb) ->> 'body'
            """;
    private static final String SQLITE_QUERIES = """
              among: SELECT id, body FROM post WHERE body IN (SELECT value FROM json_each(:bodies)) ORDER BY id
              described: SELECT id, body FROM post WHERE body = json_extract(:post, '$.body')
            """;
    private static final UUID TOKEN = UUID.fromString("00000000-0000-4000-8000-00000000000a");
    private static final Instant AT = Instant.parse("2026-03-01T10:00:00Z");
    private static final Post FIRST = new Post(1, "MONDAY");
    private static final Post SECOND = new Post(2, "a', \"b\" {c} \\ NULL");

    record Post(int id, String body) {}

    @TempDir
    Path folder;

    private Database database;
    private Readshape readshape;

    @AfterEach
    void close() {
        readshape.close();
        database.close();
    }

    @ParameterizedTest
    @EnumSource
    void takesValuesByPositionAndByName(Kind kind) throws IOException {
        open(kind);
        SqlQuery<Post> posts = query("posts");

        assertThat(posts.list(7)).containsExactly(SECOND, FIRST);
        assertThat(posts.list(7L, 2)).containsExactly(FIRST);
        assertThat(posts.with("before", 2).with("author", 7).list()).containsExactly(FIRST);
        assertThat(posts.with("before", 2).get(7)).contains(FIRST);
        assertThat(posts.list(7, null)).isEmpty();
        assertThat(query("post").get(2)).contains(SECOND);
        assertThat(query("post").get(3)).isEmpty();
        assertThat(query("post").list((Object[]) null)).isEmpty();
        assertThat(readshape.query("post", String.class).list(1)).containsExactly("{\"id\":1,\"body\":\"MONDAY\"}");

        assertThatThrownBy(posts::list).hasMessageContaining("author is missing");
        assertThatThrownBy(() -> posts.list(1, 2, 3)).hasMessageContaining("2 parameter(s), not 3");
        assertThatThrownBy(() -> posts.with("author", 7).list(7)).hasMessageContaining("more values");
        assertThatThrownBy(() -> posts.with("autor", 7).list()).hasMessageContaining("no parameter autor");
    }

    @ParameterizedTest
    @EnumSource
    void takesEveryKindOfValue(Kind kind) throws IOException {
        open(kind);

        assertThat(query("typed").list(TOKEN, new byte[] {0, -1}, AT, true, new BigDecimal("1.25")))
                .containsExactly(FIRST);
        assertThat(query("by_body").list(DayOfWeek.MONDAY)).containsExactly(FIRST);
        assertThat(query("by_body").list(SECOND.body())).containsExactly(SECOND);
        assertThat(query("among").list(Arrays.asList(SECOND.body(), null))).containsExactly(SECOND);
        assertThat(query("among").list((Object[]) new String[] {FIRST.body(), SECOND.body()}))
                .containsExactly(FIRST, SECOND);
        assertThat(query("described").list(SECOND)).containsExactly(SECOND);
        assertThat(query("described").list(Map.of("body", FIRST.body()))).containsExactly(FIRST);
    }

    @ParameterizedTest
    @EnumSource
    void aListenerGetsTheAnswerAndThenOnlyDifferentOnes(Kind kind) throws IOException, InterruptedException {
        open(kind);
        BlockingQueue<List<Post>> answers = new LinkedBlockingQueue<>();
        query("posts").subscribe(answers::add, 7);
        assertThat(answers.poll()).containsExactly(SECOND, FIRST);

        database.execute("INSERT INTO post(id, author, body) VALUES (3, 8, 'by another')");
        readshape.sync();
        database.execute("DELETE FROM post WHERE id = 2");
        assertThat(answers.poll(30, TimeUnit.SECONDS)).containsExactly(FIRST);
    }

    private SqlQuery<Post> query(String name) {
        return readshape.query(name, Post.class);
    }

    private void open(Kind kind) throws IOException {
        boolean postgres = kind == Kind.POSTGRES;
        database = kind.create();
        database.execute("""
                CREATE TABLE post(id int PRIMARY KEY, author int NOT NULL, body text, token uuid, digest %s,
                    at timestamptz, pinned boolean, price numeric);
                INSERT INTO post VALUES (1, 7, 'MONDAY', '%s', %s, '%s', true, 1.25);
                INSERT INTO post(id, author, body) VALUES (2, 7, '%s')""".formatted(
                        postgres ? "bytea" : "blob",
                        TOKEN,
                        postgres ? "'\\x00ff'" : "x'00ff'",
                        AT,
                        SECOND.body().replace("'", "''")));
        Path model = Files.writeString(
                folder.resolve("readshape.yaml"), MODEL + (postgres ? POSTGRES_QUERIES : SQLITE_QUERIES));
        readshape = Readshape.model(model).source(database.url()).setup().open();
    }
}

package dev.readshape;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ModelException;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadTest {
    private static final String NAMES = "names: {from: item, fields: [name]}";
    private static final String VIEWS = "\ncounters: {views: {table: item, column: views}}";

    @Test
    void handlesAndSubscriptionsFollowTheModel(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("readshape.yaml"), "documents: {" + NAMES + "}" + VIEWS);
        try (Database database = Database.sqlite()) {
            database.execute(
                    "CREATE TABLE item(id int PRIMARY KEY, name text, note text, views int); INSERT INTO item VALUES (1, 'a', 'b', 0)");
            try (Readshape readshape =
                    Readshape.model(file).source(database.url()).setup().open()) {
                assertThat(readshape.awaitReady(Duration.ofMinutes(1))).isTrue();
                Documents<String> names = readshape.documents("names", String.class);
                Counter views = readshape.counter("views");
                List<Changes> heard = new CopyOnWriteArrayList<>();
                names.subscribe(heard::add);
                views.increment(1);

                Files.writeString(file, "documents: {" + NAMES + ", notes: {from: item, fields: [note]}}");
                assertThat(readshape.reload().removed()).containsExactly("counter views");
                assertThatThrownBy(() -> views.increment(1)).hasMessageContaining("no counter views");
                database.execute("UPDATE item SET name = 'c'");
                Await.until("the change is heard of", () -> !heard.isEmpty());
                assertThat(heard).noneMatch(Changes::isEverything);

                Files.writeString(file, "documents: {names: {from: item, fields: [note]}}" + VIEWS);
                readshape.reload();
                assertThat(names.get(1)).contains("{\"note\":\"b\"}");
                assertThat(views.increment(1)).isEqualTo(2);
                Await.until("the new form is heard of", () -> heard.stream().anyMatch(Changes::isEverything));

                Files.writeString(file, "lists: {names: {from: item, partition: id, fields: [note]}}");
                readshape.reload();
                assertThatThrownBy(() -> names.get(1)).hasMessageContaining("no longer has the document names");
                Rows<String> rows = readshape.list("names", String.class);

                Files.writeString(file, "lists: {names: {from: nothing, fields: [note]}}");
                assertThatThrownBy(readshape::reload).isInstanceOf(ModelException.class);
                assertThat(rows.partition(1).count(Query.all())).isEqualTo(1);
            }
        }
    }
}

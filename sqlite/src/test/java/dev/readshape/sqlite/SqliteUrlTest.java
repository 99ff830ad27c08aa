package dev.readshape.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ReadshapeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqliteUrlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sqlite:app.db                            | app.db
            sqlite:DIR/a%20b.db                      | a%20b.db
            sqlite://app.db                          | app.db
            sqlite://DIR/app.db                      | app.db
            sqlite:///app.db                         | app.db
            sqlite+aiosqlite:///DIR/app.db           | app.db
            sqlite:///file:app.db?uri=true           | app.db
            sqlite3:app.db?mode=rwc&cache=shared     | app.db
            jdbc:sqlite:file:DIR/app.db              | app.db
            file:./app.db?connection_limit=1         | app.db
            file://DIR/a%20b+100%.db                 | a b+100%.db
            file://localhostDIR/app.db               | app.db
            """)
    void findsTheFile(String url, String name, @TempDir Path folder) throws IOException {
        Path file = Files.createFile(folder.resolve(name));
        assertThat(SqliteUrl.file(url.replace("DIR", folder.toString()), folder))
                .isEqualTo(file);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sqlite::memory:                | in a file
            file:app.db?mode=memory        | in a file
            file:app.db?a=b&mode=ro        | reading only
            sqlite:gone.db?key=hunter2     | no SQLite database at
            """)
    void refusesWhatCannotBeFollowed(String url, String reason, @TempDir Path folder) throws IOException {
        Files.createFile(folder.resolve("app.db"));
        assertThatThrownBy(() -> SqliteUrl.file(url, folder))
                .isInstanceOf(ReadshapeException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void refusesThreeSlashesWhereBothFilesExist(@TempDir Path folder) throws IOException {
        Path absolute = Files.createFile(folder.resolve("app.db"));
        Path relative = Path.of(folder.toString(), absolute.toString());
        Files.createDirectories(relative.getParent());
        Files.createFile(relative);
        assertThatThrownBy(() -> SqliteUrl.file("sqlite://" + absolute, folder))
                .hasMessage("the SQLite URL could mean %s or %s", absolute, relative);
    }
}

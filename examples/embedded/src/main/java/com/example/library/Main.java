package com.example.library;

import dev.readshape.Documents;
import dev.readshape.Query;
import dev.readshape.Readshape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** A lending library that reads through Readshape, in its own process. */
public final class Main {
    record Book(String title, String author, int timesLent) {}

    record Loan(int bookId, String branch, int days) {}

    record Usage(int loans, int days) {}

    private Main() {}

    public static void main(String[] arguments) throws IOException, SQLException, InterruptedException {
        execute(Files.readString(Path.of("library.sql")));

        try (Readshape readshape = Readshape.model(Path.of("readshape.yaml")).setup().open()) {
            Documents<Book> books = readshape.documents("book", Book.class);
            System.out.println("book 2: " + books.get(2).orElseThrow());
            System.out.println("found: " + books.search("bronte wuth*").get(0).document().title());
            System.out.println("views: " + readshape.counter("views").increment(2));

            readshape.append("lend", List.of(new Loan(1, "north", 14), new Loan(2, "north", 7)));
            Query totals = Query.all().gte("days", 7).select("loans:count()", "days:days.sum()");
            System.out.println("north: " + readshape.list("loans", Usage.class).partition("north").query(totals));

            CountDownLatch changed = new CountDownLatch(1);
            books.subscribe(changes -> {
                if (changes.includes(2)) {
                    changed.countDown();
                }
            });
            // The application goes on writing with SQL, as it always has.
            execute("INSERT INTO loan (book_id, branch, days) VALUES (2, 'south', 21)");
            changed.await();
            readshape.sync();
            System.out.println("book 2: " + books.get(2).orElseThrow());
        }
    }

    private static void execute(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:library.db");
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
    }
}

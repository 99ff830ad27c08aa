package dev.readshape.cli;

import dev.readshape.model.ShapeSql;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Prints the SQL that defines a shape.")
final class SqlCommand implements Callable<Integer> {
    @Parameters(paramLabel = "SHAPE", description = "The name of a document, a list or a query.")
    private String name = "";

    @Mixin
    private ModelOptions model = new ModelOptions();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() {
        try (ModelOptions.Opened opened = model.open()) {
            Map<String, String> statements = new LinkedHashMap<>();
            opened.check()
                    .model()
                    .shapes()
                    .forEach(shape -> statements.put(
                            shape.name(), ShapeSql.of(shape, opened.source().dialect())));
            opened.spec()
                    .queries()
                    .forEach(query -> statements.put(
                            query.name().value(), query.sql().value().strip()));
            String sql = statements.get(name);
            if (sql == null) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "the model has no shape " + name,
                        Suggestions.hint(name, statements.keySet()));
            }
            printer.print(Map.of("sql", sql), () -> sql.endsWith(";") ? sql : sql + ";");
            return Main.DONE;
        }
    }
}

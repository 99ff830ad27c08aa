package dev.readshape.cli;

import dev.readshape.model.Shape;
import dev.readshape.model.ShapeSql;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Prints the SQL that defines a shape.")
final class SqlCommand implements Callable<Integer> {
    @Parameters(paramLabel = "SHAPE", description = "The name of a document or a list.")
    private String name = "";

    @Mixin
    private ModelOptions model = new ModelOptions();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() {
        try (ModelOptions.Opened opened = model.open()) {
            List<Shape> shapes = opened.check().model().shapes();
            Shape shape = shapes.stream()
                    .filter(each -> each.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new ReadshapeException(
                            ErrorCode.INVALID_ARGUMENT,
                            "the model has no shape " + name,
                            Suggestions.hint(
                                    name, shapes.stream().map(Shape::name).toList())));
            String sql = ShapeSql.of(shape, opened.source().dialect());
            printer.print(Map.of("sql", sql), () -> sql + ";");
            return Main.DONE;
        }
    }
}

package dev.readshape.engine.layout;

import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import java.util.function.Consumer;

/** A field that is worked out in memory where it can be, and otherwise from groups that the database has filtered. */
record EitherPart(RowsPart inMemory, RowsPart byDatabase) implements Part {
    @Override
    public Value value(Cursor cursor, int row) {
        int mark = cursor.bytes.length();
        int top = cursor.pushRow(0);
        try {
            return inMemory.value(cursor, row);
        } catch (Undecided | TooLargeException e) {
            cursor.pop(top, mark);
            return byDatabase.value(cursor, row);
        }
    }

    @Override
    public void write(Cursor cursor, int row, Buffer out) {
        write(cursor, out, part -> part.write(cursor, row, out));
    }

    void write(Cursor cursor, Buffer out, Consumer<RowsPart> writer) {
        int mark = cursor.bytes.length();
        int top = cursor.pushRow(0);
        int written = out.length();
        try {
            writer.accept(inMemory);
        } catch (Undecided | TooLargeException e) {
            cursor.pop(top, mark);
            out.truncate(written);
            writer.accept(byDatabase);
        }
    }
}

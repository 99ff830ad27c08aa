package dev.readshape.plan.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class CellsTest {
    @Test
    void aCellNeverEndsBeforeItStartsOrPastItsArray() {
        ByteBuffer cell = ByteBuffer.allocate(8).put(0, (byte) Tag.LONG_TEXT);
        assertThat(Cells.end(cell.putInt(1, 3).array(), 0)).isEqualTo(8);
        for (int damaged : new int[] {4, -5, Integer.MAX_VALUE}) {
            assertThatThrownBy(() -> Cells.end(cell.putInt(1, damaged).array(), 0))
                    .isInstanceOf(IndexOutOfBoundsException.class);
        }
    }
}

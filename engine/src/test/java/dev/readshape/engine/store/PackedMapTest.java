package dev.readshape.engine.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackedMapTest {
    private final PagePool pool = new PagePool();
    private final Map<Key, byte[]> expected = new HashMap<>();
    private PackedMap map = new PackedMap(pool);

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void behavesAsAHashMapThroughSweepsAndImages(long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        for (int round = 0; round < 12; round++) {
            change(random);
            map.sweep(random.nextInt(100_000), hash -> true);
            assertHolds(map, expected);

            // An image stays as it was while the map moves on.
            Map<Key, byte[]> frozen = Map.copyOf(expected);
            PackedMap.Image image = map.image();
            change(random);
            Output out = new Output();
            image.writeTo(out);
            image.release();
            assertHolds(map, expected);

            PackedMap restored = new PackedMap(pool);
            restored.readFrom(new Input(out.toByteArray()));
            assertHolds(restored, frozen);
            if (random.nextBoolean()) {
                map.close();
                map = restored;
                expected.clear();
                expected.putAll(frozen);
            } else {
                restored.close();
            }
        }
    }

    @Test
    void aScanMeetsEveryLastingKeyOnceWhileTheMapGrows() {
        IntStream.range(0, 1000).forEach(number -> map.put(key(number), new byte[0]));
        List<Key> met = new ArrayList<>();
        for (int cursor = 0, added = 1000; cursor < PackedMap.SCANNED; ) {
            cursor = map.scan(cursor, 100, (key, value) -> met.add(key));
            for (int i = 0; i < 60; i++) {
                map.put(key(added++), new byte[0]);
            }
        }
        assertThat(met)
                .doesNotHaveDuplicates()
                .containsAll(
                        IntStream.range(0, 1000).mapToObj(PackedMapTest::key).toList());
    }

    @Test
    void garbageDoesNotPileUpAndASweepCanEvict() {
        for (int write = 0; write < 200_000; write++) {
            map.put(key(1 + write % 49), new byte[90 + write % 23]);
        }
        assertThat(map.bytes()).isLessThan(2 * 49 * 120);

        int kept = map.hash(key(7).bytes(), 0, key(7).bytes().length);
        map.sweep(map.bytes(), hash -> hash == kept);
        assertThat(map.size()).isEqualTo(1);
        assertThat(map.get(key(7))).isNotNull();
    }

    /** Some values span pages, and some rounds empty most of the map. */
    private void change(SplittableRandom random) {
        int removalsInTen = random.nextInt(10);
        for (int step = 0; step < 3000; step++) {
            Key key = key(random.nextInt(1500));
            if (random.nextInt(10) < removalsInTen) {
                map.remove(key);
                expected.remove(key);
            } else {
                byte[] value = new byte[random.nextInt(random.nextInt(500) == 0 ? 200_000 : 40)];
                random.nextBytes(value);
                map.put(key, value);
                expected.put(key, value);
            }
            assertThat(map.get(key)).isEqualTo(expected.get(key));
        }
    }

    /** Every fiftieth is around the length that one byte can give. */
    private static Key key(int number) {
        return new Key(
                number == 0
                        ? new byte[0]
                        : Arrays.copyOf(
                                ByteBuffer.allocate(4).putInt(number).array(),
                                number % 50 == 0 ? 250 + number / 50 : 4));
    }

    private static void assertHolds(PackedMap actual, Map<Key, byte[]> entries) {
        List<Key> scanned = new ArrayList<>();
        for (int cursor = 0; cursor < PackedMap.SCANNED; ) {
            cursor = actual.scan(cursor, 64, (key, value) -> {
                assertThat(value).isEqualTo(entries.get(key));
                scanned.add(key);
            });
        }
        assertThat(scanned).doesNotHaveDuplicates().hasSize(entries.size()).hasSize(actual.size());
        entries.forEach((key, value) -> assertThat(actual.get(key)).isEqualTo(value));
    }
}

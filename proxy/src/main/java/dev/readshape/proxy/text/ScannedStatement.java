package dev.readshape.proxy.text;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One statement as a client sent it.
 *
 * @param template null unless it is a {@code SELECT}
 * @param text the bytes in which the slots' constants lie
 * @param parameters how many a Bind must give; negative where it does not use them all
 * @param deallocated the name of the prepared statement that it drops; null for none
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ScannedStatement(
        StatementKind kind,
        @Nullable Template template,
        byte[] text,
        List<Slot> slots,
        int parameters,
        @Nullable String deallocated) {
    public static final ScannedStatement OTHER = of(StatementKind.OTHER);

    static ScannedStatement of(StatementKind kind) {
        return new ScannedStatement(kind, null, new byte[0], List.of(), 0, null);
    }

    /** Each slot's type, given the parameters', with 0 for none. Null where a list mixes types. */
    public @Nullable List<Integer> slotTypes(int[] parameterTypes) {
        List<Integer> types = new ArrayList<>(slots.size());
        for (Slot slot : slots) {
            int first = slot.type().isBound() ? typeOf(slot.items()[0], parameterTypes) : 0;
            for (int i = 1; slot.type().isBound() && i < slot.size(); i++) {
                if (typeOf(slot.items()[i], parameterTypes) != first) {
                    return null;
                }
            }
            types.add(first);
        }
        return types;
    }

    /** The reverse. */
    public int[] parameterTypes(List<Integer> slotTypes) {
        int[] types = new int[parameters];
        for (int i = 0; i < slots.size(); i++) {
            for (int parameter : slots.get(i).type().isBound() ? slots.get(i).items() : new int[0]) {
                types[parameter] = slotTypes.get(i);
            }
        }
        return types;
    }

    private static int typeOf(int parameter, int[] types) {
        return parameter < types.length ? types[parameter] : 0;
    }
}

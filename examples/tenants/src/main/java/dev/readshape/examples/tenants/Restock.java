package dev.readshape.examples.tenants;

import dev.readshape.prevalence.Codec;
import dev.readshape.prevalence.Command;
import java.time.Instant;

/** Adds to the stock of an item, and yields the new amount. */
record Restock(String item, int quantity) implements Command<Shop, Long> {
    static final Codec<Restock> CODEC = Codec.of(
            (restock, out) -> {
                out.writeString(restock.item);
                out.writeInt(restock.quantity);
            },
            in -> new Restock(in.readString(), in.readInt()));

    @Override
    public Long apply(Shop shop, Instant now) {
        return shop.stock.merge(item, (long) quantity, Long::sum);
    }
}

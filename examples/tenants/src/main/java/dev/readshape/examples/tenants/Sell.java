package dev.readshape.examples.tenants;

import dev.readshape.prevalence.Codec;
import dev.readshape.prevalence.Command;
import java.time.Instant;

/** Takes an order if there is stock for it, and yields the order's number. */
record Sell(String item, int quantity) implements Command<Shop, Integer> {
    static final Codec<Sell> CODEC = Codec.of(
            (sell, out) -> {
                out.writeString(sell.item);
                out.writeInt(sell.quantity);
            },
            in -> new Sell(in.readString(), in.readInt()));

    @Override
    public void validate(Shop shop, Instant now) {
        if (shop.inStock(item) < quantity) {
            throw new IllegalArgumentException("only " + shop.inStock(item) + " " + item + " in stock");
        }
    }

    @Override
    public Integer apply(Shop shop, Instant now) {
        shop.stock.put(item, shop.inStock(item) - quantity);
        shop.orders.add(new Shop.Order(item, quantity, now));
        return shop.orders.size();
    }
}

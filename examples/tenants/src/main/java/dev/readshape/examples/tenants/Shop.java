package dev.readshape.examples.tenants;

import dev.readshape.prevalence.Codec;
import dev.readshape.prevalence.Definition;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One customer's state: plain collections, with no locks and no mapping to tables. */
final class Shop {
    static final Definition<Shop> DEFINITION = Definition.of(Shop::new, Codec.of(Shop::write, Shop::read))
            .withCommand(1, Restock.class, Restock.CODEC)
            .withCommand(2, Sell.class, Sell.CODEC);

    final Map<String, Long> stock = new TreeMap<>();
    final List<Order> orders = new ArrayList<>();

    record Order(String item, int quantity, Instant placedAt) {}

    long inStock(String item) {
        return stock.getOrDefault(item, 0L);
    }

    private void write(Output out) {
        out.writeInt(stock.size());
        stock.forEach((item, quantity) -> {
            out.writeString(item);
            out.writeLong(quantity);
        });
        out.writeInt(orders.size());
        for (Order order : orders) {
            out.writeString(order.item);
            out.writeInt(order.quantity);
            out.writeLong(order.placedAt.toEpochMilli());
        }
    }

    private static Shop read(Input in) throws IOException {
        Shop shop = new Shop();
        for (int left = in.readInt(); left > 0; left--) {
            shop.stock.put(in.readString(), in.readLong());
        }
        for (int left = in.readInt(); left > 0; left--) {
            shop.orders.add(new Order(in.readString(), in.readInt(), Instant.ofEpochMilli(in.readLong())));
        }
        return shop;
    }
}

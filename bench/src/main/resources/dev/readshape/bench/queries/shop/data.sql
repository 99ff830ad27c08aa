-- Ten departments, in which each category has up to five below it. An order every five minutes, up to the start of today.
INSERT INTO category SELECT i, CASE WHEN i > 10 THEN (i - 6) / 5 END, 'Category ' || i, i * 7 % 5 FROM draw.ids(300) i;
INSERT INTO seller SELECT i, 'Seller ' || i, draw.one_of(0.08, 0.12, 0.15) FROM draw.ids(300) i;
INSERT INTO customer SELECT i, 'Buyer' || i || '@mail.example', 'buyer' || i FROM draw.ids(10000) i;

INSERT INTO product
SELECT i, 'item-' || i, 60 + draw.popular(240), draw.popular(300), initcap(translate(left(md5('title' || i), 8), '0123456789', 'ghiklmnors')) || ' ' || i,
       repeat('well made ', 25), 'Brand ' || draw.popular(12), jsonb_build_object('weight_g', 50 + i % 900, 'colour', draw.one_of('red'::text, 'blue', 'grey')),
       5 + floor(20000 * power(random(), 2)) / 100, i % 30 <> 0
FROM draw.ids(10000) i;

-- Product n has the variants 3n - 2 to 3n.
INSERT INTO variant
SELECT 3 * id - 3 + n, id, 'SKU-' || id || '-' || n, (ARRAY['S', 'M', 'L'])[n], from_price + 2 * (n - 1)
FROM product, generate_series(1, 3) n ORDER BY 1;
INSERT INTO stock
SELECT id, warehouse, draw.popular(80) - 1, 0 FROM variant, unnest('{east,west}'::text[]) warehouse WHERE warehouse = 'east' OR id % 2 = 0;

INSERT INTO cart_item SELECT draw.uniform(3000), draw.popular(30000), draw.popular(4) FROM draw.ids(10000) ON CONFLICT DO NOTHING;
INSERT INTO wish
SELECT draw.uniform(3000), draw.popular(10000), 5 + draw.popular(200), current_date - i * interval '10 minutes'
FROM draw.ids(20000) i ON CONFLICT DO NOTHING;
INSERT INTO coupon
SELECT i, 'Save' || i, draw.one_of(5, 10, 20), current_date - 200 + i % 9 * 30, CASE WHEN i % 4 > 0 THEN current_date - 40 + i % 7 * 30 END,
       CASE WHEN i % 3 = 0 THEN 25 END
FROM draw.ids(500) i;

INSERT INTO purchase (customer_id, coupon_id, state, address, placed_at)
SELECT draw.popular(10000), CASE WHEN i % 6 = 0 THEN draw.popular(500) END, CASE WHEN i % 23 = 0 THEN 'cancelled' ELSE 'delivered' END,
       jsonb_build_object('street', i % 200 || ' High Street', 'postcode', 10000 + i % 5000), current_date - (draw.size(40000) - i) * interval '5 minutes'
FROM draw.ids(40000) i;
INSERT INTO line
SELECT drawn.purchase_id, v.id, p.id, p.seller_id, drawn.quantity, v.price
FROM (SELECT i AS purchase_id, draw.popular(30000) AS variant_id, draw.popular(3) AS quantity FROM draw.ids(40000) i, generate_series(0, i % 4)) drawn
JOIN variant v ON v.id = drawn.variant_id JOIN product p ON p.id = v.product_id
ORDER BY 1, 2, 5
ON CONFLICT DO NOTHING;

INSERT INTO review (product_id, customer_id, stars, body, published)
SELECT draw.popular(10000), draw.uniform(10000), 6 - draw.popular(5), repeat(md5('review' || i) || ' ', 4), i % 20 <> 0 FROM draw.ids(50000) i;
INSERT INTO vote SELECT draw.recent(50000), draw.uniform(10000), random() < 0.8 FROM draw.ids(70000) ON CONFLICT DO NOTHING;

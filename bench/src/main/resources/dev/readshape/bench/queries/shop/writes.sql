-- name: add_to_cart
-- keys: draw.uniform(3000) AS customer, draw.popular(30000) AS variant FROM calls WHERE random() < 0.35
INSERT INTO cart_item VALUES (:customer, :variant, 1) ON CONFLICT (customer_id, variant_id) DO UPDATE SET quantity = cart_item.quantity + 1

-- name: check_out
-- keys: draw.uniform(3000) AS customer FROM calls WHERE random() < 0.1
WITH bought AS (DELETE FROM cart_item WHERE customer_id = :customer RETURNING *),
placed AS (
  INSERT INTO purchase (customer_id, state, address, placed_at)
  SELECT DISTINCT customer_id, 'paid', CAST('{"street": "1 Low Road", "postcode": 10001}' AS jsonb), now() FROM bought RETURNING id),
reserved AS (UPDATE stock k SET reserved = k.reserved + b.quantity FROM bought b WHERE k.variant_id = b.variant_id AND k.warehouse = 'east')
INSERT INTO line
SELECT placed.id, v.id, p.id, p.seller_id, b.quantity, v.price
FROM placed, bought b JOIN variant v ON v.id = b.variant_id JOIN product p ON p.id = v.product_id

-- name: track
-- keys: draw.recent(40000) AS id, draw.one_of('packed'::text, 'shipped', 'returned', 'cancelled') AS state FROM calls WHERE random() < 0.15
UPDATE purchase SET state = :state WHERE id = :id

-- name: restock
-- keys: draw.popular(30000) AS variant FROM calls WHERE random() < 0.12
UPDATE stock SET on_hand = on_hand + 12 WHERE variant_id = :variant AND warehouse = 'east'

-- name: vote
-- keys: draw.recent(50000) AS review, draw.uniform(10000) AS customer FROM calls WHERE random() < 0.1
INSERT INTO vote VALUES (:review, :customer, true) ON CONFLICT DO NOTHING

-- name: wish
-- keys: draw.uniform(3000) AS customer, draw.popular(10000) AS product FROM calls WHERE random() < 0.08
INSERT INTO wish SELECT :customer, id, from_price, now() FROM product WHERE id = :product ON CONFLICT DO NOTHING

-- name: review
-- keys: draw.popular(10000) AS product, draw.uniform(10000) AS customer, 6 - draw.popular(5) AS stars FROM calls WHERE random() < 0.06
INSERT INTO review (product_id, customer_id, stars, body, published) VALUES (:product, :customer, :stars, repeat('fine ', 26), true)

-- name: reprice
-- keys: draw.uniform(10000) AS product, draw.one_of(-0.5, 1.0) AS change FROM calls WHERE random() < 0.04
WITH repriced AS (UPDATE variant SET price = price + :change WHERE product_id = :product)
UPDATE product SET from_price = from_price + :change WHERE id = :product

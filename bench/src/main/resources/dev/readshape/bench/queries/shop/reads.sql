-- name: product_page
-- keys: 'item-' || draw.popular(10000) AS slug
SELECT p.id, p.title, p.description, p.brand, p.attributes, s.name AS seller, rating.reviews, rating.stars,
       (SELECT json_agg(json_build_object('sku', v.sku, 'label', v.label, 'price', v.price, 'available',
                          (SELECT coalesce(sum(k.on_hand - k.reserved), 0) FROM stock k WHERE k.variant_id = v.id)) ORDER BY v.price, v.id)
        FROM variant v WHERE v.product_id = p.id) AS variants
FROM product p
JOIN seller s ON s.id = p.seller_id
CROSS JOIN LATERAL (SELECT count(*) AS reviews, round(avg(r.stars), 1) AS stars FROM review r WHERE r.product_id = p.id AND r.published) rating
WHERE p.slug = :slug AND p.listed

-- name: category_page
-- keys: 60 + draw.popular(240) AS category, draw.one_of(0, 0, 0, 10, 25, 60) AS after_price, 0 AS after_id, draw.one_of(100, 1000, 1000) AS most, draw.one_of(''::text, '', '', 'Brand ' || draw.popular(12)) AS brand
SELECT p.id, p.slug, p.title, p.from_price
FROM product p
WHERE p.category_id = :category AND p.listed AND (p.from_price, p.id) > (:after_price, :after_id) AND p.from_price <= :most
  AND (p.brand = :brand OR :brand = '')
  AND EXISTS (SELECT 1 FROM variant v JOIN stock k ON k.variant_id = v.id WHERE v.product_id = p.id AND k.on_hand > k.reserved)
ORDER BY p.from_price, p.id LIMIT 24

-- name: brand_facets
-- keys: 60 + draw.popular(240) AS category
SELECT brand, count(*) AS products, min(from_price) AS cheapest, count(*) FILTER (WHERE from_price < 20) AS bargains
FROM product WHERE category_id = :category AND listed
GROUP BY brand ORDER BY products DESC, brand

-- name: category_tree
-- keys: draw.uniform(60) AS root
WITH RECURSIVE tree AS (
  SELECT id, parent_id, name, position, 0 AS depth FROM category WHERE id = :root
  UNION ALL
  SELECT c.id, c.parent_id, c.name, c.position, t.depth + 1 FROM category c JOIN tree t ON c.parent_id = t.id)
SELECT t.id, t.parent_id, t.name, t.depth, (SELECT count(*) FROM product p WHERE p.category_id = t.id AND p.listed) AS products
FROM tree t ORDER BY t.depth, t.position, t.id

-- name: breadcrumbs
-- keys: draw.popular(10000) AS product
WITH RECURSIVE above AS (
  SELECT c.id, c.parent_id, c.name, 1 AS steps FROM product p JOIN category c ON c.id = p.category_id WHERE p.id = :product
  UNION ALL
  SELECT c.id, c.parent_id, c.name, a.steps + 1 FROM above a JOIN category c ON c.id = a.parent_id)
SELECT id, name FROM above ORDER BY steps DESC

-- name: cart
-- keys: draw.uniform(3000) AS customer
SELECT v.sku, p.title, v.label, c.quantity, v.price, c.quantity * v.price AS amount, sum(c.quantity * v.price) OVER () AS total,
       c.quantity <= (SELECT sum(k.on_hand - k.reserved) FROM stock k WHERE k.variant_id = v.id) AS in_stock
FROM cart_item c JOIN variant v ON v.id = c.variant_id JOIN product p ON p.id = v.product_id
WHERE c.customer_id = :customer
ORDER BY v.id

-- name: coupon
-- keys: 'SAVE' || draw.popular(500) AS code, draw.uniform(10000) AS customer
SELECT c.id, c.percent
FROM coupon c
WHERE upper(c.code) = upper(:code) AND c.valid_from <= now() AND (c.valid_until IS NULL OR now() < c.valid_until)
  AND (c.most_uses IS NULL OR c.most_uses > (SELECT count(*) FROM purchase o WHERE o.coupon_id = c.id))
  AND NOT EXISTS (SELECT 1 FROM purchase o WHERE o.coupon_id = c.id AND o.customer_id = :customer)

-- name: order_history
-- keys: draw.popular(10000) AS customer, draw.one_of(0, 0, 0, 0, 10) AS skip
SELECT o.id, o.state, o.placed_at, totals.items, totals.amount
FROM purchase o
LEFT JOIN LATERAL (SELECT sum(quantity) AS items, sum(quantity * unit_price) AS amount FROM line WHERE purchase_id = o.id) totals ON true
WHERE o.customer_id = :customer
ORDER BY o.placed_at DESC, o.id DESC LIMIT 10 OFFSET :skip

-- name: order_detail
-- keys: id, customer_id AS customer FROM (SELECT draw.recent(40000) AS id FROM calls) drawn JOIN purchase USING (id)
SELECT o.id, o.state, o.placed_at, o.address, c.code AS coupon,
       round(sum(l.quantity * l.unit_price) * (100 - coalesce(c.percent, 0)) / 100, 2) AS total,
       json_agg(json_build_object('sku', v.sku, 'title', p.title, 'quantity', l.quantity, 'price', l.unit_price) ORDER BY v.id) AS lines
FROM purchase o
JOIN line l ON l.purchase_id = o.id
JOIN variant v ON v.id = l.variant_id
JOIN product p ON p.id = l.product_id
LEFT JOIN coupon c ON c.id = o.coupon_id
WHERE o.id = :id AND o.customer_id = :customer
GROUP BY o.id, c.id

-- name: also_bought
-- keys: draw.popular(10000) AS product
SELECT p.id, p.title, together.orders
FROM (SELECT other.product_id, count(DISTINCT other.purchase_id) AS orders
      FROM line this JOIN line other ON other.purchase_id = this.purchase_id AND other.product_id <> this.product_id
      WHERE this.product_id = :product
      GROUP BY other.product_id ORDER BY orders DESC, other.product_id LIMIT 6) together
JOIN product p ON p.id = together.product_id
ORDER BY together.orders DESC, p.id

-- name: reviews
-- keys: draw.popular(10000) AS product, draw.uniform(10000) AS viewer, draw.page(50000) AS before
SELECT r.id, r.stars, r.body, c.nickname, mine.helpful AS my_vote,
       (SELECT count(*) FROM vote v WHERE v.review_id = r.id AND v.helpful) AS found_helpful
FROM review r
JOIN customer c ON c.id = r.customer_id
LEFT JOIN vote mine ON mine.review_id = r.id AND mine.customer_id = :viewer
WHERE r.product_id = :product AND r.published AND r.id < :before
ORDER BY r.id DESC LIMIT 10

-- name: wish_list
-- keys: draw.uniform(3000) AS customer
SELECT p.slug, p.title, p.from_price, greatest(w.price_then - p.from_price, 0) AS saving, count(*) OVER () AS wishes,
       CASE WHEN NOT p.listed THEN 'gone'
            WHEN p.id IN (SELECT v.product_id FROM cart_item c JOIN variant v ON v.id = c.variant_id WHERE c.customer_id = :customer) THEN 'in cart'
            ELSE 'on sale' END AS state
FROM wish w JOIN product p ON p.id = w.product_id
WHERE w.customer_id = :customer
ORDER BY w.added_at DESC, p.id LIMIT 20

-- name: best_sellers
-- keys: 60 + draw.popular(240) AS category
SELECT p.id, p.title, sum(l.quantity) AS sold
FROM product p JOIN line l ON l.product_id = p.id JOIN purchase o ON o.id = l.purchase_id
WHERE p.category_id = :category AND p.listed AND o.state <> 'cancelled' AND o.placed_at >= current_date - 30
GROUP BY p.id, p.title
ORDER BY sold DESC, p.id LIMIT 10

-- name: seller_month
-- keys: draw.uniform(300) AS seller, CAST(date_trunc('month', current_date - draw.one_of(1, 1, 31, 62)) AS date) AS month
SELECT CAST(o.placed_at AS date) AS day, count(DISTINCT o.id) AS orders, sum(l.quantity * l.unit_price) AS revenue,
       round(sum(l.quantity * l.unit_price * s.commission), 2) AS fees
FROM line l JOIN purchase o ON o.id = l.purchase_id JOIN seller s ON s.id = l.seller_id
WHERE l.seller_id = :seller AND o.state <> 'cancelled'
  AND o.placed_at >= CAST(:month AS date) AND o.placed_at < CAST(:month AS date) + interval '1 month'
GROUP BY 1 ORDER BY 1

-- name: low_stock
-- keys: draw.uniform(300) AS seller, draw.one_of(3, 5, 10) AS least
SELECT v.sku, p.title, sum(k.on_hand - k.reserved) AS available
FROM product p JOIN variant v ON v.product_id = p.id JOIN stock k ON k.variant_id = v.id
WHERE p.seller_id = :seller AND p.listed
GROUP BY v.id, v.sku, p.title
HAVING sum(k.on_hand - k.reserved) < :least
ORDER BY available, v.id LIMIT 25

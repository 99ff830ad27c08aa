-- What the sites' data and keys are drawn with. Sizes are written for 400,000 rows in all, and draw.scale() is the actual size.
CREATE FUNCTION draw.size(n int) RETURNS int LANGUAGE sql AS 'SELECT greatest(least(n, 300), n::bigint * draw.scale() / 400000)::int';
CREATE FUNCTION draw.ids(n int) RETURNS SETOF int LANGUAGE sql AS 'SELECT generate_series(1, draw.size(n))';
CREATE FUNCTION draw.uniform(n int) RETURNS int LANGUAGE sql AS 'SELECT 1 + floor(draw.size(n) * random())::int';
-- The first tenth of the ids gets almost half of the draws.
CREATE FUNCTION draw.popular(n int) RETURNS int LANGUAGE sql AS 'SELECT 1 + floor(draw.size(n) * power(random(), 3))::int';
CREATE FUNCTION draw.recent(n int) RETURNS int LANGUAGE sql AS 'SELECT draw.size(n) + 1 - draw.popular(n)';
CREATE FUNCTION draw.one_of(VARIADIC choices anyarray) RETURNS anyelement LANGUAGE sql AS 'SELECT choices[1 + floor(cardinality(choices) * random())]';
-- Where a page starts: mostly at the newest row, and for one call in five further down.
CREATE FUNCTION draw.page(n int) RETURNS int LANGUAGE sql AS 'SELECT CASE WHEN random() < 0.8 THEN 2000000000 ELSE draw.recent(n) END';
SELECT setseed(0.16);

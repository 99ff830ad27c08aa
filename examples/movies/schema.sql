-- For SQLite or PostgreSQL. The rows are made up.
CREATE TABLE film (
    id    integer PRIMARY KEY,
    title text NOT NULL,
    year  integer NOT NULL,
    views bigint NOT NULL DEFAULT 0
);

CREATE TABLE member (
    id     integer PRIMARY KEY,
    handle text NOT NULL
);

-- A film's credits, in the order in which they roll.
CREATE TABLE credit (
    film_id   integer NOT NULL REFERENCES film,
    place     integer NOT NULL,
    role      text NOT NULL,
    member_id integer NOT NULL REFERENCES member,
    PRIMARY KEY (film_id, place)
);

INSERT INTO film (id, title, year)
VALUES (1, 'Harbour at Low Tide', 1998), (2, 'The Ninth Lighthouse', 2011), (3, 'Night Ferry to Málaga', 2020);

WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)
INSERT INTO member SELECT i, 'crew-' || i FROM n;

INSERT INTO credit
SELECT film.id, member.id,
       CASE WHEN member.id = 1 THEN 'director' WHEN member.id = 2 THEN 'writer' WHEN member.id = 3 THEN 'camera'
            WHEN member.id % 3 = 0 THEN 'lighting' WHEN member.id % 3 = 1 THEN 'sound' ELSE 'costume' END,
       (member.id * 7 + film.id * 31) % 500 + 1
FROM film JOIN member ON member.id <= 100 + 40 * film.id;

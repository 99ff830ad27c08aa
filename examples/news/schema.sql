-- For SQLite or PostgreSQL. The rows are made up.
CREATE TABLE account (
    id     integer PRIMARY KEY,
    handle text NOT NULL UNIQUE
);

CREATE TABLE story (
    id        integer PRIMARY KEY,
    author_id integer NOT NULL REFERENCES account,
    title     text NOT NULL
);

CREATE TABLE comment (
    id        integer PRIMARY KEY,
    story_id  integer NOT NULL REFERENCES story,
    parent_id integer REFERENCES comment,
    author_id integer NOT NULL REFERENCES account,
    body      text NOT NULL
);

CREATE TABLE vote (
    story_id integer NOT NULL REFERENCES story,
    voter_id integer NOT NULL REFERENCES account,
    PRIMARY KEY (story_id, voter_id)
);

CREATE INDEX story_by_author ON story (author_id);
CREATE INDEX comment_by_story ON comment (story_id);
CREATE INDEX comment_by_parent ON comment (parent_id);

WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50)
INSERT INTO account SELECT i, 'user-' || i FROM n;

INSERT INTO story VALUES
    (1, 17, 'Reading a write-ahead log by eye'),
    (2, 4, 'When an index is enough'),
    (3, 17, 'Counting without locks'),
    (4, 23, 'A year of stale caches');

INSERT INTO comment VALUES
    (1, 2, NULL, 9, 'It was for us.'),
    (2, 2, 1, 4, 'At what size?'),
    (3, 1, NULL, 30, 'Which tool prints the records?');

WITH tally (story_id, votes) AS (VALUES (1, 31), (2, 30), (3, 12), (4, 3))
INSERT INTO vote SELECT story_id, account.id FROM tally JOIN account ON account.id <= votes;

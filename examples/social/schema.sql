-- For SQLite or PostgreSQL. The rows are made up.
CREATE TABLE account (
    id     integer PRIMARY KEY,
    handle text NOT NULL
);
CREATE UNIQUE INDEX account_by_handle ON account (lower(handle));

CREATE TABLE follow (
    follower_id integer NOT NULL REFERENCES account,
    followed_id integer NOT NULL REFERENCES account,
    PRIMARY KEY (follower_id, followed_id)
);
CREATE INDEX follow_by_followed ON follow (followed_id);

CREATE TABLE mute (
    account_id integer NOT NULL REFERENCES account,
    muted_id   integer NOT NULL REFERENCES account,
    PRIMARY KEY (account_id, muted_id)
);

CREATE TABLE post (
    id        integer PRIMARY KEY,
    author_id integer NOT NULL REFERENCES account,
    parent_id integer REFERENCES post,
    body      text NOT NULL
);
CREATE INDEX post_by_author ON post (author_id, id);
CREATE INDEX post_by_parent ON post (parent_id);

CREATE TABLE favourite (
    post_id    integer NOT NULL REFERENCES post,
    account_id integer NOT NULL REFERENCES account,
    PRIMARY KEY (post_id, account_id)
);

INSERT INTO account VALUES (1, 'reader'), (2, 'Bakery'), (3, 'library'), (4, 'adverts');
INSERT INTO follow VALUES (1, 2), (1, 3), (1, 4), (3, 2);
INSERT INTO mute VALUES (1, 4);

INSERT INTO post VALUES
    (1, 2, NULL, 'Rye is out of the oven.'),
    (2, 3, NULL, 'Open late on Thursday.'),
    (3, 1, 1, 'Any left?'),
    (4, 2, 3, 'Two loaves.'),
    (5, 4, NULL, 'Buy now!'),
    (6, 3, 1, 'We can smell it from here.'),
    (7, 3, NULL, 'New maps have come in.');

INSERT INTO favourite VALUES (1, 1), (1, 3), (2, 2);

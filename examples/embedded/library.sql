CREATE TABLE IF NOT EXISTS author (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS book (
    id INTEGER PRIMARY KEY,
    author_id INTEGER NOT NULL REFERENCES author,
    title TEXT NOT NULL,
    views INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS loan (
    id INTEGER PRIMARY KEY,
    book_id INTEGER NOT NULL REFERENCES book,
    branch TEXT NOT NULL,
    days INTEGER NOT NULL
);

INSERT OR IGNORE INTO author VALUES (1, 'Emily Brontë'), (2, 'Jules Verne');
INSERT OR IGNORE INTO book VALUES (1, 1, 'Wuthering Heights', 0), (2, 2, 'The Mysterious Island', 0);

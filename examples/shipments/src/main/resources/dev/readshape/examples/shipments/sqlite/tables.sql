-- Times are ISO 8601 text in UTC, which sorts as the times do.
CREATE TABLE seller (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE tariff (
    code TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL
);

-- A parcel costs the price of the lightest band that holds it.
CREATE TABLE tariff_band (
    tariff TEXT NOT NULL REFERENCES tariff,
    max_g  INTEGER NOT NULL,
    price  NUMERIC NOT NULL,
    PRIMARY KEY (tariff, max_g)
);

-- A contract holds until the seller's next one begins.
CREATE TABLE contract (
    seller_id  INTEGER NOT NULL REFERENCES seller,
    valid_from TEXT NOT NULL,
    discount   NUMERIC NOT NULL,
    PRIMARY KEY (seller_id, valid_from)
);

-- It covers the parcels sent from period_start up to, but not at, period_end.
CREATE TABLE invoice (
    seller_id    INTEGER NOT NULL REFERENCES seller,
    period_start TEXT NOT NULL,
    period_end   TEXT NOT NULL,
    parcels      INTEGER NOT NULL,
    total        NUMERIC NOT NULL,
    PRIMARY KEY (seller_id, period_end)
);

CREATE TABLE shipment (
    tracking_no TEXT NOT NULL PRIMARY KEY,
    seller_id   INTEGER NOT NULL REFERENCES seller,
    tariff      TEXT NOT NULL REFERENCES tariff,
    weight_g    INTEGER NOT NULL,
    destination TEXT NOT NULL,
    created_at  TEXT NOT NULL,
    views       INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE event (
    tracking_no TEXT NOT NULL REFERENCES shipment,
    seq         INTEGER NOT NULL,
    state       TEXT NOT NULL,
    location    TEXT NOT NULL,
    at          TEXT NOT NULL,
    PRIMARY KEY (tracking_no, seq)
);

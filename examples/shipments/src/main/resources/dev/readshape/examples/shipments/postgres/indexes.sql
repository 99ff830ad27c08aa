-- Run after the bulk load, which is several times faster without them.
ALTER TABLE shipment
    ADD PRIMARY KEY (tracking_no),
    ADD FOREIGN KEY (seller_id) REFERENCES seller,
    ADD FOREIGN KEY (tariff) REFERENCES tariff;

ALTER TABLE event
    ADD PRIMARY KEY (tracking_no, seq),
    ADD FOREIGN KEY (tracking_no) REFERENCES shipment;

CREATE INDEX shipment_by_seller ON shipment (seller_id, created_at);
CREATE INDEX shipment_by_age ON shipment (created_at);

ANALYZE seller, tariff, tariff_band, contract, shipment, event;

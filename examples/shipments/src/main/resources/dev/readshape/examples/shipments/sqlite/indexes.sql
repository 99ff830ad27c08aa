-- Run after the bulk load, which is faster without them.
CREATE INDEX shipment_by_seller ON shipment (seller_id, created_at);
CREATE INDEX shipment_by_age ON shipment (created_at);

ANALYZE;

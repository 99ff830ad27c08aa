# The model of those pages of the manual that show none of their own. Its tables are in schema.sql.
source: ${DATABASE_URL}

documents:
  tracking:
    from: shipment
    fields:
      - tracking_no
      - tariff
      - destination
      - state: {one: event, order: seq desc, value: state}
      - steps: {many: event, order: seq desc, limit: 3, fields: [state, location, at]}
    search: [destination]

lists:
  billing:
    from: shipment
    partition: seller_id
    fields:
      - tariff
      - weight_g
      - rate: {one: tariff_band, join: {tariff: tariff}, where: max_g >= parent.weight_g, order: max_g, value: price}
      - discount: {one: contract, join: {seller_id: seller_id}, where: valid_from <= parent.created_at,
                   order: valid_from desc, value: discount, default: 0}
      - charge: {sql: "round(rate * (1 - discount), 2)"}

queries:
  heaviest: SELECT tracking_no, weight_g FROM shipment WHERE seller_id = :seller AND weight_g > :above ORDER BY weight_g DESC

counters:
  views: {table: shipment, column: views}

appends:
  carrier_events: {table: event, fields: [tracking_no, seq, state, location, at]}

source: ${DATABASE_URL}

documents:
  # What a recipient sees after typing a tracking number.
  tracking:
    from: shipment
    key: tracking_no
    keep: 30d after created_at
    fields:
      - tracking_no
      - tariff
      - weight_g
      - destination
      - created_at
      - seller: {one: seller, fields: [name]}
      - state: {one: event, order: seq desc, value: state}
      - steps: {many: event, order: seq desc, limit: 3, fields: [state, location, at]}
    search: [destination, seller.name, steps.location]

  # What a seller sees after signing in.
  account:
    from: seller
    fields:
      - name
      - contracts: {many: contract, order: valid_from desc, fields: [valid_from, discount]}
      - invoices: {many: invoice, order: period_end desc, limit: 5, fields: [period_start, period_end, parcels, total]}

lists:
  # A seller's parcels, each priced by its weight band and by the contract in force when it was sent.
  billing:
    from: shipment
    partition: seller_id
    order: created_at desc
    keep: 35d after created_at
    fields:
      - tracking_no
      - created_at
      - tariff
      - band: {one: tariff_band, join: {tariff: tariff}, where: max_g >= parent.weight_g, order: max_g, value: max_g}
      - rate: {one: tariff_band, join: {tariff: tariff}, where: max_g >= parent.weight_g, order: max_g, value: price}
      - discount: {one: contract, join: {seller_id: seller_id}, where: valid_from <= parent.created_at,
                   order: valid_from desc, value: discount, default: 0}
      - charge: {sql: "round(rate * (1 - discount), 2)"}

  sellers:
    from: seller
    order: id
    fields: [id, name]

appends:
  parcels: {table: shipment, fields: [tracking_no, seller_id, tariff, weight_g, destination, created_at]}
  carrier_events: {table: event, fields: [tracking_no, seq, state, location, at]}
  invoices: {table: invoice, fields: [seller_id, period_start, period_end, parcels, total]}

counters:
  views: {table: shipment, key: tracking_no, column: views, flush: 5s, batch: 500}

# The service at full size, for `readshape plan`. A peak is three times the day's average.
workload:
  tables:
    shipment: {inserts: 400000/d, bytes: 900, retain: 730d}
    event: {inserts: 2800000/d, bytes: 220, retain: 730d}
    seller: {rows: 4000, bytes: 60}
    contract: {rows: 4000, bytes: 40}
    tariff_band: {rows: 28, bytes: 40}
    invoice: {inserts: 48000/y, bytes: 80, retain: 730d}
  patterns:
    lookups: {read: tracking, rate: 41.67/s, bytes: 480}
    page_views: {increment: views, rate: 41.67/s}
    new_parcels: {write: shipment, rate: 13.89/s}
    carrier_events: {write: event, rate: 97.22/s}
    pricing: {scan: billing, period: 30d, window: 4h, tenants: 4000}

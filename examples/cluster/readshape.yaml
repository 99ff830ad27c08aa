source: ${DATABASE_URL}

documents:
  tracking:
    from: shipment
    key: tracking_no
    # An instance holds what it has been asked for, and nginx asks each for its share alone.
    load: on-demand
    fields:
      - tracking_no
      - destination
      - seller: {one: seller, fields: [name]}
      - state: {one: event, order: seq desc, value: state}
      - steps: {many: event, order: seq desc, limit: 3, fields: [state, location, at]}

lists:
  shipments:
    from: shipment
    partition: seller_id
    order: created_at desc
    load: on-demand
    fields: [tracking_no, tariff, weight_g, created_at]

counters:
  views: {table: shipment, key: tracking_no, column: views}

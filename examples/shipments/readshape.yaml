source: ${DATABASE_URL}

documents:
  # What a recipient sees after typing a tracking number.
  tracking:
    from: shipment
    key: tracking_no
    fields:
      - tracking_no
      - tariff
      - weight_g
      - destination
      - created_at
      - seller: {one: seller, fields: [name]}
      - state: {one: event, order: seq desc, value: state}
      - steps: {many: event, order: seq desc, limit: 3, fields: [state, location, at]}

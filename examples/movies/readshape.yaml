source: ${DATABASE_URL}

documents:
  # A film's page shows three credits of a hundred or more, so only those are held.
  film:
    from: film
    fields:
      - title
      - year
      - credits: {count: credit}
      - crew:
          many: credit
          order: place
          limit: 3
          fields:
            - role
            - who: {one: member, value: handle}

counters:
  views: {table: film, column: views, flush: 5s, batch: 100}

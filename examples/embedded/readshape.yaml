source: sqlite:library.db

documents:
  book:
    from: book
    fields:
      - title
      - author: {one: author, value: name}
      - times_lent: {count: loan}
    search: [title, author]

lists:
  loans:
    from: loan
    partition: branch
    fields: [book_id, days]

appends:
  lend: {table: loan, fields: [book_id, branch, days]}

counters:
  views: {table: book, column: views}

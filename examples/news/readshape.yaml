source: ${DATABASE_URL}

lists:
  # No partition: one list of every story, in the order of an aggregate.
  front_page:
    from: story
    order: votes desc
    fields:
      - id
      - title
      - votes: {count: vote}
      - comments: {count: comment}

documents:
  story:
    from: story
    fields:
      - title
      - by: {one: account, value: handle}
      - comments:
          many: comment
          where: parent_id IS NULL
          limit: 50
          fields:
            - by: {one: account, value: handle}
            - body
            - replies: {many: comment, limit: 10, fields: [{by: {one: account, value: handle}}, body]}

  # Karma is the votes on a user's stories, two joins away.
  user:
    from: account
    key: handle
    fields:
      - handle
      - stories: {count: story}
      - karma: {count: vote, through: story}

appends:
  votes: {table: vote, fields: [story_id, voter_id]}

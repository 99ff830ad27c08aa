source: ${DATABASE_URL}

queries:
  # The newest posts of those whom the viewer follows and has not muted. The next page starts `before` the last id.
  feed:
    sql: |
      SELECT p.id, a.handle, p.body,
             (SELECT count(*) FROM favourite WHERE post_id = p.id) AS favourites,
             (SELECT count(*) FROM favourite WHERE post_id = p.id AND account_id = :viewer) AS mine
      FROM follow f
      JOIN post p ON p.author_id = f.followed_id
      JOIN account a ON a.id = p.author_id
      WHERE f.follower_id = :viewer AND p.parent_id IS NULL AND p.id < :before
        AND NOT EXISTS (SELECT 1 FROM mute WHERE account_id = :viewer AND muted_id = p.author_id)
      ORDER BY p.id DESC
      LIMIT 2
    defaults: {before: 2147483647}

  # A post with its replies, and theirs, to any depth.
  thread: |
    WITH RECURSIVE thread AS (
      SELECT id, parent_id, author_id, body, 0 AS depth FROM post WHERE id = :post
      UNION ALL
      SELECT p.id, p.parent_id, p.author_id, p.body, t.depth + 1 FROM post p JOIN thread t ON p.parent_id = t.id
    )
    SELECT t.id, t.parent_id, t.depth, a.handle, t.body
    FROM thread t JOIN account a ON a.id = t.author_id
    ORDER BY t.id

  profile:
    sql: |
      SELECT a.id, a.handle, (SELECT count(*) FROM follow WHERE followed_id = a.id) AS followers
      FROM account a WHERE lower(a.handle) = lower(:handle)
    one: true

appends:
  posts: {table: post, fields: [id, author_id, parent_id, body]}
  favourites: {table: favourite, fields: [post_id, account_id]}

-- name: like
-- keys: draw.uniform(1000) AS viewer, draw.recent(80000) AS post FROM calls WHERE random() < 0.45
WITH liked AS (INSERT INTO liking (profile_id, post_id) VALUES (:viewer, :post) ON CONFLICT DO NOTHING RETURNING *),
counted AS (INSERT INTO post_count SELECT post_id, 1 FROM liked ON CONFLICT (post_id) DO UPDATE SET likes = post_count.likes + 1)
INSERT INTO alert (recipient_id, actor_id, kind, cause_id)
SELECT p.author_id, l.profile_id, 'like', l.id FROM liked l JOIN post p ON p.id = l.post_id

-- name: post
-- keys: draw.popular(4000) AS author, CASE WHEN random() < 0.5 THEN draw.popular(500) ELSE 0 END AS topic FROM calls WHERE random() < 0.25
WITH posted AS (INSERT INTO post (author_id, body, audience, posted_at) VALUES (:author, repeat('news ', 32), 'public', now()) RETURNING id),
tagged AS (INSERT INTO post_topic SELECT t.id, p.id FROM posted p, topic t WHERE t.id = :topic)
UPDATE profile_count SET posts = posts + 1 WHERE profile_id = :author

-- name: reply
-- keys: draw.popular(4000) AS author, draw.recent(80000) AS parent FROM calls WHERE random() < 0.13
WITH posted AS (
  INSERT INTO post (author_id, body, audience, parent_id, parent_author_id, posted_at)
  SELECT :author, repeat('well ', 32), 'public', id, author_id, now() FROM post WHERE id = :parent RETURNING *)
INSERT INTO mention (post_id, profile_id) SELECT id, parent_author_id FROM posted

-- name: follow
-- keys: draw.uniform(1000) AS viewer, draw.popular(4000) AS other FROM calls WHERE random() < 0.08
WITH followed AS (INSERT INTO follow (follower_id, followed_id) VALUES (:viewer, :other) ON CONFLICT DO NOTHING RETURNING followed_id)
UPDATE profile_count SET followers = followers + 1 FROM followed WHERE profile_id = followed_id

-- name: unfollow
-- keys: draw.uniform(50000) AS id FROM calls WHERE random() < 0.03
WITH gone AS (DELETE FROM follow WHERE id = :id RETURNING followed_id)
UPDATE profile_count SET followers = followers - 1 FROM gone WHERE profile_id = followed_id

-- name: remove_post
-- keys: draw.recent(80000) AS id FROM calls WHERE random() < 0.03
UPDATE post SET removed_at = now() WHERE id = :id

-- name: mute
-- keys: draw.uniform(1000) AS viewer, draw.popular(4000) AS other FROM calls WHERE random() < 0.02
INSERT INTO mute VALUES (:viewer, :other) ON CONFLICT DO NOTHING

-- name: rename
-- keys: draw.uniform(4000) AS id, 'Valley Club' || draw.uniform(300) AS name FROM calls WHERE random() < 0.01
UPDATE profile SET name = :name WHERE id = :id

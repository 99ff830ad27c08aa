-- name: authenticate
-- keys: md5('key' || draw.uniform(2000)) AS secret
SELECT l.profile_id, l.locked, k.grants
FROM api_key k JOIN login l ON l.id = k.login_id
WHERE k.secret = :secret AND NOT k.revoked
  AND (k.lifetime_days IS NULL OR k.issued_at + k.lifetime_days * interval '1 day' > now())

-- name: profile
-- keys: draw.uniform(4000) AS id
SELECT p.id, p.handle, p.server, p.name, p.bio, p.links, c.posts, c.followers, c.following
FROM profile p LEFT JOIN profile_count c ON c.profile_id = p.id
WHERE p.id = :id

-- name: profile_by_handle
-- keys: upper(handle) AS handle, coalesce(server, '') AS server FROM (SELECT draw.uniform(4000) AS id FROM calls) drawn JOIN profile USING (id)
SELECT id FROM profile WHERE lower(handle) = lower(:handle) AND coalesce(server, '') = :server

-- name: post_cards
-- keys: ARRAY(SELECT draw.uniform(80000) FROM generate_series(call, call + 19)) AS ids
SELECT p.id, p.body, p.audience, p.posted_at, coalesce(n.likes, 0) AS likes,
       json_build_object('id', a.id, 'handle', a.handle, 'name', a.name, 'posts', c.posts) AS author,
       (SELECT json_agg(json_build_object('file', i.file, 'size', i.size) ORDER BY i.id) FROM picture i WHERE i.post_id = p.id) AS pictures,
       (SELECT json_agg(t.label ORDER BY t.id) FROM post_topic pt JOIN topic t ON t.id = pt.topic_id WHERE pt.post_id = p.id) AS topics,
       (SELECT json_agg(o.handle ORDER BY o.id) FROM mention m JOIN profile o ON o.id = m.profile_id WHERE m.post_id = p.id) AS mentions,
       (SELECT json_build_object('id', s.id, 'body', s.body, 'author', o.handle)
        FROM post s JOIN profile o ON o.id = s.author_id WHERE s.id = p.shared_id) AS shared
FROM post p
JOIN profile a ON a.id = p.author_id
LEFT JOIN profile_count c ON c.profile_id = a.id
LEFT JOIN post_count n ON n.post_id = p.id
WHERE p.id = ANY (:ids) AND p.removed_at IS NULL

-- name: post_for_viewer
-- keys: draw.uniform(1000) AS viewer, draw.uniform(80000) AS id
SELECT p.id, p.body, EXISTS (SELECT 1 FROM liking l WHERE l.profile_id = :viewer AND l.post_id = p.id) AS liked
FROM post p
WHERE p.id = :id AND p.removed_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM block b WHERE b.owner_id = p.author_id AND b.other_id = :viewer)
  AND (p.audience IN ('public', 'unlisted') OR p.author_id = :viewer
       OR EXISTS (SELECT 1 FROM mention m WHERE m.post_id = p.id AND m.profile_id = :viewer)
       OR p.audience = 'followers' AND EXISTS (SELECT 1 FROM follow f WHERE f.follower_id = :viewer AND f.followed_id = p.author_id))

-- name: home_feed
-- keys: draw.uniform(1000) AS viewer, draw.page(80000) AS before
SELECT p.id
FROM follow f JOIN post p ON p.author_id = f.followed_id
WHERE f.follower_id = :viewer AND p.id < :before AND p.removed_at IS NULL AND p.audience <> 'direct'
  AND (p.shared_id IS NULL OR f.with_shares)
  AND NOT EXISTS (SELECT 1 FROM mute m WHERE m.owner_id = :viewer AND m.other_id = p.author_id)
ORDER BY p.id DESC LIMIT 20

-- name: public_feed
-- keys: draw.uniform(1000) AS viewer, draw.page(80000) AS before
SELECT p.id
FROM post p JOIN profile a ON a.id = p.author_id
WHERE p.id < :before AND p.removed_at IS NULL AND p.audience = 'public' AND p.shared_id IS NULL
  AND (p.parent_id IS NULL OR p.parent_author_id = p.author_id) AND NOT a.limited
  AND p.author_id NOT IN (SELECT other_id FROM mute WHERE owner_id = :viewer UNION ALL SELECT other_id FROM block WHERE owner_id = :viewer)
ORDER BY p.id DESC LIMIT 20

-- name: topic_feed
-- keys: 'subject' || draw.popular(500) AS label, draw.page(80000) AS before
SELECT p.id
FROM topic t JOIN post_topic pt ON pt.topic_id = t.id JOIN post p ON p.id = pt.post_id
WHERE lower(t.label) = :label AND pt.post_id < :before AND p.audience = 'public' AND p.removed_at IS NULL
ORDER BY pt.post_id DESC LIMIT 20

-- name: profile_feed
-- keys: draw.popular(4000) AS author, draw.page(80000) AS before
SELECT id FROM post
WHERE author_id = :author AND id < :before AND removed_at IS NULL AND audience IN ('public', 'unlisted')
ORDER BY id DESC LIMIT 20

-- name: thread
-- keys: parent_id AS root FROM (SELECT draw.uniform(80000) AS id FROM calls, generate_series(1, 3)) drawn JOIN post USING (id) WHERE parent_id IS NOT NULL
WITH RECURSIVE reply AS (
  SELECT id, ARRAY[id] AS trail FROM post WHERE parent_id = :root
  UNION ALL
  SELECT p.id, r.trail || p.id FROM reply r JOIN post p ON p.parent_id = r.id WHERE NOT p.id = ANY (r.trail))
SELECT id FROM reply ORDER BY trail

-- name: alerts
-- keys: draw.popular(1000) AS viewer, draw.page(85000) AS before
SELECT n.id, n.kind, a.handle, coalesce(l.post_id, m.post_id) AS post_id
FROM alert n
JOIN profile a ON a.id = n.actor_id AND a.banned_at IS NULL
LEFT JOIN liking l ON l.id = n.cause_id AND n.kind = 'like'
LEFT JOIN mention m ON m.id = n.cause_id AND n.kind = 'mention'
WHERE n.recipient_id = :viewer AND n.id < :before
ORDER BY n.id DESC LIMIT 20

-- name: followers
-- keys: draw.popular(4000) AS profile, draw.page(50000) AS before
SELECT f.id, p.handle, p.name
FROM follow f JOIN profile p ON p.id = f.follower_id
WHERE f.followed_id = :profile AND f.id < :before
ORDER BY f.id DESC LIMIT 40

-- name: relations
-- keys: draw.uniform(1000) AS viewer, ARRAY(SELECT DISTINCT draw.popular(4000) FROM generate_series(call, call + 19)) AS others
SELECT other.id,
       EXISTS (SELECT 1 FROM follow WHERE follower_id = :viewer AND followed_id = other.id) AS following,
       EXISTS (SELECT 1 FROM follow WHERE follower_id = other.id AND followed_id = :viewer) AS followed,
       EXISTS (SELECT 1 FROM block WHERE owner_id = :viewer AND other_id = other.id) AS blocked,
       EXISTS (SELECT 1 FROM mute WHERE owner_id = :viewer AND other_id = other.id) AS muted
FROM unnest(CAST(:others AS bigint[])) AS other(id)

-- name: trending
-- keys: draw.one_of(1, 3, 7, 7, 7, 14) AS days
SELECT pt.topic_id, count(DISTINCT p.author_id) AS authors
FROM post p JOIN post_topic pt ON pt.post_id = p.id
WHERE p.posted_at >= current_date - CAST(:days AS int) AND p.audience = 'public' AND p.removed_at IS NULL
GROUP BY pt.topic_id
ORDER BY authors DESC, pt.topic_id LIMIT 10

-- name: find_profiles
-- keys: 'club' || draw.uniform(29) AS prefix, draw.uniform(1000) AS viewer
SELECT p.id
FROM profile p JOIN profile_count c ON c.profile_id = p.id
WHERE to_tsvector('simple', p.name || ' ' || p.handle) @@ to_tsquery('simple', :prefix || ':*') AND p.banned_at IS NULL
ORDER BY EXISTS (SELECT 1 FROM follow f WHERE f.follower_id = :viewer AND f.followed_id = p.id) DESC, c.followers DESC, p.id
LIMIT 10

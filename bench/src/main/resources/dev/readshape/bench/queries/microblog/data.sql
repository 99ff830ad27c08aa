-- 4,000 profiles, of which the first 1,000 are local and do the reading. A post a minute, up to the start of today.
INSERT INTO profile (handle, server, name, bio, links, limited, banned_at)
SELECT 'Member' || i, CASE WHEN i > draw.size(1000) THEN 'node' || i % 40 || '.example' END,
       draw.one_of('North'::text, 'South', 'Café', 'Night', 'River', 'Hill') || ' Club' || i % 300, repeat('a few words ', 9),
       jsonb_build_array(jsonb_build_object('label', 'site', 'url', 'https://m' || i || '.example')),
       i % 199 = 0, CASE WHEN i % 311 = 0 THEN current_date - 9 END
FROM draw.ids(4000) i;

INSERT INTO login SELECT i, i, 'member' || i || '@mail.example', i % 250 = 0 FROM draw.ids(1000) i;
INSERT INTO api_key
SELECT md5('key' || i), draw.uniform(1000), '{read,write}', current_date - i % 20, CASE WHEN i % 3 = 0 THEN 90 END, i % 25 = 0
FROM draw.ids(2000) i;

INSERT INTO post (author_id, body, audience, parent_id, shared_id, posted_at, removed_at)
SELECT draw.popular(4000), repeat(md5('post' || i) || ' ', 5),
       CASE WHEN reach < 0.8 THEN 'public' WHEN reach < 0.88 THEN 'unlisted' WHEN reach < 0.97 THEN 'followers' ELSE 'direct' END,
       CASE WHEN i > 40 AND kind < 0.35 THEN i - draw.popular(40) END,
       CASE WHEN i > 300 AND kind > 0.88 THEN i - draw.uniform(300) END,
       current_date - (draw.size(80000) - i) * interval '1 minute', CASE WHEN i % 101 = 0 THEN current_date END
FROM (SELECT i, random() AS reach, random() AS kind FROM draw.ids(80000) i) drawn;
UPDATE post SET parent_author_id = parent.author_id FROM post parent WHERE parent.id = post.parent_id;

INSERT INTO picture (post_id, file, size) SELECT i, md5('picture' || i) || '.jpg', '{"width":1200,"height":900}' FROM draw.ids(80000) i WHERE i % 6 = 0;
INSERT INTO mention (post_id, profile_id) SELECT id, parent_author_id FROM post WHERE parent_id IS NOT NULL ORDER BY id;
INSERT INTO topic SELECT i, 'Subject' || i FROM draw.ids(500) i;
INSERT INTO post_topic SELECT draw.popular(500), draw.uniform(80000) FROM draw.ids(40000) ON CONFLICT DO NOTHING;
INSERT INTO follow (follower_id, followed_id, with_shares)
SELECT draw.uniform(1000), draw.popular(4000), random() < 0.9 FROM draw.ids(50000) ON CONFLICT DO NOTHING;
INSERT INTO block SELECT draw.uniform(1000), draw.popular(4000) FROM draw.ids(3000) ON CONFLICT DO NOTHING;
INSERT INTO mute SELECT draw.uniform(1000), draw.popular(4000) FROM draw.ids(3000) ON CONFLICT DO NOTHING;
INSERT INTO liking (profile_id, post_id) SELECT draw.uniform(1000), draw.recent(80000) FROM draw.ids(60000) ON CONFLICT DO NOTHING;

INSERT INTO post_count SELECT post_id, count(*) FROM liking GROUP BY post_id ORDER BY post_id;
INSERT INTO profile_count
SELECT p.id, (SELECT count(*) FROM post WHERE author_id = p.id AND removed_at IS NULL),
       (SELECT count(*) FROM follow WHERE followed_id = p.id), (SELECT count(*) FROM follow WHERE follower_id = p.id)
FROM profile p;

INSERT INTO alert (recipient_id, actor_id, kind, cause_id)
SELECT * FROM (
  SELECT p.author_id AS recipient, l.profile_id, 'like' AS kind, l.id FROM liking l JOIN post p ON p.id = l.post_id
  UNION ALL SELECT m.profile_id, p.author_id, 'mention', m.id FROM mention m JOIN post p ON p.id = m.post_id
  UNION ALL SELECT followed_id, follower_id, 'follow', id FROM follow) cause
WHERE recipient <= draw.size(1000)
ORDER BY md5(kind || id);

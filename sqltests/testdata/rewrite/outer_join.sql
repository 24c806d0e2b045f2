-- An outer join keeps one side's set, and a missing row is a row of NULLs.
CREATE TABLE member (uid int PRIMARY KEY, city text, age int, vip boolean);
INSERT INTO member VALUES
  (1, 'oslo', 30, true), (2, 'lima', 41, false), (3, NULL, 52, NULL), (4, 'oslo', NULL, false),
  (5, 'pune', 0, true), (70000, 'lima', 64, true), (-7, 'oslo', 19, false);

CREATE TABLE plan (uid bigint, tier text);
INSERT INTO plan VALUES (1, 'free'), (2, 'paid'), (3, 'paid'), (4, NULL), (8, 'paid'), (70000, 'free'), (-7, 'paid'), (5000000000, 'paid');

CREATE TABLE orders (uid int, item int, total numeric(8, 2));
INSERT INTO orders VALUES
  (1, 10, 5.00), (1, 20, 50.00), (2, 10, 70.00), (2, 10, 70.00), (2, 30, 1.25), (3, 20, NULL), (8, 40, 9.00),
  (NULL, 10, 3.00), (NULL, 20, 4.00), (70000, NULL, 12.50);

-- @plan
SELECT coalesce(tier, 'none'), count(*), count(p.uid) FROM member m LEFT JOIN plan p ON p.uid = m.uid GROUP BY 1;

-- @plan No row, or a row with NULL.
SELECT m.uid FROM member m LEFT JOIN plan p USING (uid) WHERE tier IS NULL;

-- @plan
SELECT m.uid FROM member m LEFT JOIN orders o ON o.uid = m.uid AND o.item = 10 WHERE o.uid IS NULL;

-- @set Rows with a NULL id are kept.
SELECT o.uid, item, city FROM member m RIGHT JOIN orders o USING (uid);

-- @plan
SELECT count(*), count(m.uid), count(o.uid), count(*) FILTER (WHERE uid IS NULL) FROM member m FULL JOIN orders o USING (uid);

-- @set
SELECT uid, city, tier, item FROM member FULL JOIN plan USING (uid) FULL JOIN orders USING (uid);

-- @set A constant on the missing side is NULL too.
SELECT flag, count(*) FROM member LEFT JOIN (SELECT DISTINCT uid, 1 AS flag FROM orders) o USING (uid) GROUP BY 1;

-- @set The primary key makes a condition on the kept side one about the user.
SELECT m.uid, tier FROM member m LEFT JOIN plan p ON p.uid = m.uid AND m.vip;

-- @plan Near miss: one of a user's orders matches and another does not.
SELECT o.uid, item, tier FROM orders o LEFT JOIN plan p ON p.uid = o.uid AND o.item = 10;

-- @plan Near miss: a user on both sides may fail to match, and so have two rows.
SELECT m.uid, p.uid FROM member m FULL JOIN plan p ON p.uid = m.uid AND p.tier = 'paid';

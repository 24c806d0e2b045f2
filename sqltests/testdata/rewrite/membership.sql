-- IN and EXISTS on the user key test membership of a set.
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
SELECT uid FROM member WHERE uid IN (SELECT uid FROM orders WHERE item = 10);

-- @plan
SELECT uid FROM member m WHERE NOT EXISTS (SELECT FROM orders o WHERE o.uid = m.uid);

-- @plan A NULL in the list empties NOT IN.
SELECT uid FROM member WHERE uid NOT IN (SELECT uid FROM orders WHERE item = 10);

-- @set The table has NULL ids, but not in these rows.
SELECT uid FROM member WHERE uid NOT IN (SELECT uid FROM orders WHERE item = 30);

-- @set An empty list passes everything, even a NULL id.
SELECT uid, item FROM orders WHERE uid NOT IN (SELECT uid FROM member WHERE city = 'rome');

-- @set
SELECT uid, item FROM orders WHERE uid NOT IN (SELECT uid FROM member WHERE city = 'oslo');

-- @set An outer join puts a NULL in the list.
SELECT count(*) FROM plan WHERE uid NOT IN (SELECT o.uid FROM member m LEFT JOIN orders o USING (uid));

-- @plan Membership as a key.
SELECT EXISTS (SELECT FROM orders o WHERE o.uid = m.uid) AS buys, count(*) FROM member m GROUP BY 1;

-- @set IN has three values.
SELECT uid, uid IN (SELECT uid FROM orders WHERE item = 20) FROM member;

-- @plan Any other query that yields ids is a leaf built from its rows.
SELECT uid FROM member WHERE vip OR uid IN (SELECT item / 10 FROM orders);

-- @plan
SELECT uid FROM plan WHERE uid IN (1, 2, 2, -7, 5000000000, 6000000000, NULL) AND tier = 'paid';

-- @plan
SELECT count(*) FROM member JOIN plan USING (uid) WHERE uid % 2 = 0 AND uid > 2;

-- @plan Near miss: the subquery compares rows.
SELECT uid FROM member m WHERE EXISTS (SELECT FROM orders o WHERE o.uid = m.uid AND o.total > m.age);

-- Set operations on ids are bitmap operations, with NULL as one more member.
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
SELECT uid FROM member WHERE vip UNION SELECT uid FROM orders;

-- @plan
SELECT uid FROM plan INTERSECT SELECT uid FROM orders;

-- @plan
SELECT uid FROM orders EXCEPT SELECT uid FROM member ORDER BY 1 DESC;

-- @set
SELECT uid FROM orders WHERE item = 10 EXCEPT SELECT uid FROM orders WHERE item = 20;

-- @set
SELECT uid FROM orders WHERE item = 10 INTERSECT SELECT p.uid FROM member LEFT JOIN plan p USING (uid);

-- @set Ids that no table has.
SELECT uid FROM member UNION VALUES (-100), (9000000000), (1) ORDER BY 1;

-- @plan Nobody sees the repeats.
SELECT count(DISTINCT uid) FROM (SELECT uid FROM member UNION ALL SELECT uid FROM orders) both_lists;

-- @plan Near miss: the repeats count.
SELECT count(*) FROM (SELECT uid FROM orders EXCEPT ALL SELECT uid FROM member) rest;

-- Inner joins on the user key are intersections.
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
SELECT count(*) FROM member JOIN plan USING (uid) WHERE city IN ('oslo', 'lima') AND tier = 'paid';

-- @plan The order in which the tables are written does not matter.
SELECT count(*) FROM member m, orders o, plan p WHERE p.uid = m.uid AND o.uid = p.uid;

-- @plan Both conditions hold on the same order.
SELECT count(DISTINCT uid) FROM member JOIN orders USING (uid) WHERE item = 10 AND total > 20;

-- @plan A condition across tables is a union, checked again for users with several rows.
SELECT uid, item FROM member JOIN orders USING (uid) WHERE vip OR total > 60;

-- @plan NULL is in neither the true set nor the false set.
SELECT uid FROM member JOIN plan USING (uid) WHERE NOT (city = 'lima' OR tier = 'free');

-- @plan Comparing two tables takes their rows, but no row join.
SELECT count(*) FROM member JOIN orders USING (uid) WHERE total > age;

-- @set Rows multiply.
SELECT count(*), count(DISTINCT a.uid), sum(a.total) FROM orders a JOIN orders b USING (uid) JOIN orders c USING (uid);

-- @plan A list of ids may repeat one, or name a user that no table has.
SELECT v.uid, note, city FROM (VALUES (1, 'a'), (1, 'b'), (99, 'c'), (NULL, 'd')) v(uid, note) JOIN member USING (uid);

-- @plan Near miss: the keys are not compared for equality.
SELECT count(*) FROM member m JOIN plan p ON p.uid > m.uid;

-- @plan Near miss: a volatile condition runs for each row.
SELECT count(*) FROM member JOIN plan USING (uid) WHERE age > random() - 2 AND tier = 'paid';

-- Set operations on ids are bitmap operations, with NULL as one more member.
CREATE TABLE member (uid int PRIMARY KEY, city text, age int, vip boolean);
INSERT INTO member VALUES
  (1, 'oslo', 30, true), (2, 'lima', 41, false), (3, NULL, 52, NULL), (4, 'oslo', NULL, false),
  (5, 'pune', 0, true), (70000, 'lima', 64, true), (-7, 'oslo', 19, false);
--> INSERT 0 7

CREATE TABLE plan (uid bigint, tier text);
INSERT INTO plan VALUES (1, 'free'), (2, 'paid'), (3, 'paid'), (4, NULL), (8, 'paid'), (70000, 'free'), (-7, 'paid'), (5000000000, 'paid');
--> INSERT 0 8

CREATE TABLE orders (uid int, item int, total numeric(8, 2));
INSERT INTO orders VALUES
  (1, 10, 5.00), (1, 20, 50.00), (2, 10, 70.00), (2, 10, 70.00), (2, 30, 1.25), (3, 20, NULL), (8, 40, 9.00),
  (NULL, 10, 3.00), (NULL, 20, 4.00), (70000, NULL, 12.50);
--> INSERT 0 10

-- @plan
SELECT uid FROM member WHERE vip UNION SELECT uid FROM orders;
--> uid int4
--> 1
--> 2
--> 3
--> 5
--> 8
--> 70000
--> NULL
--| rb_iterate
--|   Groups: 2
--|   ->  rb_or
--|         ->  rb_or_agg on member
--|               Filter: vip
--|         ->  rb_users on orders

-- @plan
SELECT uid FROM plan INTERSECT SELECT uid FROM orders;
--> uid int8
--> 1
--> 2
--> 3
--> 8
--> 70000
--| rb_iterate
--|   Groups: 2
--|   ->  rb_and
--|         ->  rb_users on plan
--|         ->  rb_users on orders

-- @plan
SELECT uid FROM orders EXCEPT SELECT uid FROM member ORDER BY 1 DESC;
--> uid int4
--> NULL
--> 8
--| rb_iterate
--|   Sort Key: uid DESC
--|   Groups: 2
--|   ->  rb_andnot
--|         ->  rb_users on orders
--|         ->  rb_users on member

-- @set
SELECT uid FROM orders WHERE item = 10 EXCEPT SELECT uid FROM orders WHERE item = 20;
--> uid int4
--> 2

-- @set
SELECT uid FROM orders WHERE item = 10 INTERSECT SELECT p.uid FROM member LEFT JOIN plan p USING (uid);
--> uid int8
--> 1
--> 2
--> NULL

-- @set Ids that no table has.
SELECT uid FROM member UNION VALUES (-100), (9000000000), (1) ORDER BY 1;
--> uid int8
--> -100
--> -7
--> 1
--> 2
--> 3
--> 4
--> 5
--> 70000
--> 9000000000

-- @plan Nobody sees the repeats.
SELECT count(DISTINCT uid) FROM (SELECT uid FROM member UNION ALL SELECT uid FROM orders) both_lists;
--> count int8
--> 8
--| rb_cardinality
--|   Groups: 2
--|   ->  rb_or
--|         ->  rb_users on member
--|         ->  rb_users on orders

-- @plan Near miss: the repeats count.
SELECT count(*) FROM (SELECT uid FROM orders EXCEPT ALL SELECT uid FROM member) rest;
--> count int8
--> 6
--| Aggregate
--|   ->  HashSetOp Except All
--|         ->  Seq Scan on orders
--|         ->  Seq Scan on member

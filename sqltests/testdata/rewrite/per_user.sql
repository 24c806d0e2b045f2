-- GROUP BY the user key is a leaf computed from each user's rows.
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
SELECT city, count(*) FROM member WHERE uid IN (SELECT uid FROM orders GROUP BY uid HAVING count(*) >= 2) GROUP BY 1;
--> city text | count int8
--> lima | 1
--> oslo | 1
--| rb_cardinality by member.city
--|   Groups: 2
--|   ->  rb_and
--|         ->  rb_users on member
--|         ->  rb_per_user
--|               Measures: count(*)
--|               Filter: (count(*) >= 2)
--|               ->  rb_users on orders

-- @set
SELECT uid, n, spent, city
FROM (SELECT uid, count(DISTINCT item) AS n, sum(total) AS spent FROM orders GROUP BY uid) q LEFT JOIN member USING (uid)
WHERE spent > 6;
--> uid int4 | n int8 | spent numeric | city text
--> 1 | 2 | 55.00 | oslo
--> 2 | 2 | 141.25 | lima
--> 8 | 1 | 9.00 | NULL
--> 70000 | 0 | 12.50 | lima
--> NULL | 2 | 7.00 | NULL

-- @set A user with no orders has a count of zero.
SELECT uid FROM member m WHERE (SELECT count(*) FROM orders o WHERE o.uid = m.uid) < 2;
--> uid int4
--> 3
--> 4
--> 5
--> 70000
--> -7

-- @set
SELECT uid, array_agg(item ORDER BY item DESC) FROM orders GROUP BY uid;
--> uid int4 | array_agg int4[]
--> 1 | {20,10}
--> 2 | {30,10,10}
--> 3 | {20}
--> 8 | {40}
--> 70000 | {NULL}
--> NULL | {20,10}

-- @plan Near miss: a second key makes several rows for a user.
SELECT count(*) FROM (SELECT uid FROM orders GROUP BY uid, item HAVING count(*) > 1) q;
--> count int8
--> 1
--| Aggregate
--|   ->  rb_cardinality by user, orders.item
--|         Groups: 2
--|         Filter: (count(*) > 1)
--|         ->  rb_users on orders

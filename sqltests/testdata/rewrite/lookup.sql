-- A small table that is joined by its key filters a leaf, and its columns are looked up.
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

CREATE TABLE items (item int PRIMARY KEY, kind varchar(8));
INSERT INTO items VALUES (10, 'toy'), (20, 'book'), (30, 'toy');
--> INSERT 0 3

CREATE TABLE labels (item int, label text);
INSERT INTO labels VALUES (10, 'red'), (10, 'big'), (20, 'red');
--> INSERT 0 3

-- @plan
SELECT count(DISTINCT uid) FROM orders WHERE item IN (SELECT item FROM labels WHERE label = 'red');
--> count int8
--> 3
--| rb_cardinality
--|   Groups: 2
--|   InitPlan 1 (returns $0)
--|     ->  Seq Scan on labels
--|           Filter: (label = 'red'::text)
--|   ->  rb_or_agg on orders
--|         Filter: (item = ANY ($0))

-- @plan
SELECT kind, count(*) FROM orders JOIN items USING (item) JOIN member USING (uid) GROUP BY 1;
--> kind varchar(8) | count int8
--> book | 2
--> toy | 4
--| rb_cardinality by $0[orders.item]
--|   Groups: 2
--|   InitPlan 1 (returns $0)
--|     ->  Seq Scan on items
--|   InitPlan 2 (returns $1)
--|     ->  Seq Scan on items
--|   ->  rb_and
--|         ->  rb_or_agg on orders
--|               Filter: (item = ANY ($1))
--|         ->  rb_users on member

-- @set
SELECT uid, kind FROM orders LEFT JOIN items USING (item);
--> uid int4 | kind varchar(8)
--> 1 | book
--> 1 | toy
--> 2 | toy
--> 2 | toy
--> 2 | toy
--> 3 | book
--> 8 | NULL
--> 70000 | NULL
--> NULL | book
--> NULL | toy

-- @set
SELECT uid, item FROM orders o WHERE NOT EXISTS (SELECT FROM labels l WHERE l.item = o.item);
--> uid int4 | item int4
--> 2 | 30
--> 8 | 40
--> 70000 | NULL

-- @plan Near miss: an item has several labels, so the join adds rows.
SELECT label, count(*) FROM orders JOIN labels USING (item) JOIN member USING (uid) GROUP BY 1;
--> label text | count int8
--> big | 3
--> red | 5
--| HashAggregate
--|   Group Key: labels.label
--|   ->  Hash Join
--|         Hash Cond: (orders.item = labels.item)
--|         ->  rb_fetch
--|               Groups: 2
--|               ->  rb_and
--|                     ->  rb_users on orders
--|                     ->  rb_users on member
--|         ->  Hash
--|               ->  Seq Scan on labels

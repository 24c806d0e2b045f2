-- A small table that is joined by its key filters a leaf, and its columns are looked up.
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

CREATE TABLE items (item int PRIMARY KEY, kind varchar(8));
INSERT INTO items VALUES (10, 'toy'), (20, 'book'), (30, 'toy');

CREATE TABLE labels (item int, label text);
INSERT INTO labels VALUES (10, 'red'), (10, 'big'), (20, 'red');

-- @plan
SELECT count(DISTINCT uid) FROM orders WHERE item IN (SELECT item FROM labels WHERE label = 'red');

-- @plan
SELECT kind, count(*) FROM orders JOIN items USING (item) JOIN member USING (uid) GROUP BY 1;

-- @set
SELECT uid, kind FROM orders LEFT JOIN items USING (item);

-- @set
SELECT uid, item FROM orders o WHERE NOT EXISTS (SELECT FROM labels l WHERE l.item = o.item);

-- @plan Near miss: an item has several labels, so the join adds rows.
SELECT label, count(*) FROM orders JOIN labels USING (item) JOIN member USING (uid) GROUP BY 1;

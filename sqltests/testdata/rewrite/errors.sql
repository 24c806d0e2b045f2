-- A condition's error is raised only for a row that gets past the other conditions.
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

-- @set
SELECT uid FROM member WHERE age <> 0 AND 100 / age > 2;
--> uid int4
--> 1
--> -7

-- @set
SELECT uid FROM member JOIN orders USING (uid) WHERE CASE WHEN total > 10 THEN 100 / (age - 52) < 0 END;
--> uid int4
--> 1
--> 2
--> 2

-- @set
SELECT count(*) FROM member m LEFT JOIN plan p USING (uid) WHERE p.uid IS NULL OR 100 / m.age > 2;
--> count int8
--> 3

-- @set
SELECT 100 / age, count(*) FROM member JOIN plan USING (uid) GROUP BY 1;
--> ?column? int4 | count int8
--> 1 | 2
--> 2 | 1
--> 3 | 1
--> 5 | 1
--> NULL | 1

-- @set
SELECT sum(100 / age) FILTER (WHERE age > 0) FROM member;
--> sum int8
--> 12

SELECT count(*) FROM member WHERE 100 / age > 2;
--> ERROR 22012: division by zero

SELECT count(*) FROM member m WHERE vip AND NOT EXISTS (SELECT FROM plan p WHERE p.uid = m.uid) AND NOT 100 / age > 2;
--> ERROR 22012: division by zero

SELECT sum(100 / age) FROM member;
--> ERROR 22012: division by zero

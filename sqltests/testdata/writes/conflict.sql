CREATE TABLE account (uid bigint PRIMARY KEY, email text UNIQUE, visits int NOT NULL DEFAULT 0);
INSERT INTO account VALUES (1, 'a', 1), (2, 'b', 1), (3, NULL, 1) RETURNING *;
--> uid int8 | email text | visits int4
--> 1 | a | 1
--> 2 | b | 1
--> 3 | NULL | 1

INSERT INTO account VALUES (1, 'x', 5), (4, 'd', 5), (-7, NULL, 5)
ON CONFLICT (uid) DO UPDATE SET visits = account.visits + excluded.visits RETURNING *;
--> uid int8 | email text | visits int4
--> 1 | a | 6
--> 4 | d | 5
--> -7 | NULL | 5
INSERT INTO account AS a VALUES (9, 'b', 2) ON CONFLICT (email) DO UPDATE SET visits = a.visits + 10 RETURNING a.*;
--> uid int8 | email text | visits int4
--> 2 | b | 11
INSERT INTO account VALUES (2, 'z', 2) ON CONFLICT ON CONSTRAINT account_pkey DO UPDATE SET (email, visits) = (excluded.email, DEFAULT);
--> INSERT 0 1
INSERT INTO account VALUES (1, 'p', 9), (2, 'q', 9) ON CONFLICT (uid) DO UPDATE SET visits = excluded.visits
WHERE account.visits > 0 RETURNING uid;
--> uid int8
--> 1
INSERT INTO account (uid) VALUES (3) ON CONFLICT (uid) DO UPDATE SET visits = (SELECT count(*) FROM account a WHERE a.uid < excluded.uid);
--> INSERT 0 1
INSERT INTO account VALUES (4, 'd', 5) ON CONFLICT (uid) DO UPDATE SET visits = 0 WHERE account IS DISTINCT FROM excluded;
--> INSERT 0 0
SELECT * FROM account;
--> uid int8 | email text | visits int4
--> 1 | a | 9
--> 2 | z | 0
--> 3 | NULL | 3
--> 4 | d | 5
--> -7 | NULL | 5

-- DO NOTHING takes the first of equal keys, and with no target it looks at every unique index.
INSERT INTO account VALUES (1, 'n1'), (10, 'a'), (11, 'n2'), (11, 'n3'), (12, 'n2'), (13, 'n3'), (14, NULL), (15, NULL)
ON CONFLICT DO NOTHING RETURNING uid, email;
--> uid int8 | email text
--> 11 | n2
--> 13 | n3
--> 14 | NULL
--> 15 | NULL
INSERT INTO account VALUES (20, 'a') ON CONFLICT (uid) DO NOTHING;
--> ERROR 23505: duplicate key value violates unique constraint "account_email_key"
INSERT INTO account VALUES (21, NULL), (22, NULL) ON CONFLICT (email) DO UPDATE SET visits = 1 RETURNING uid;
--> uid int8
--> 21
--> 22

-- A row may be affected once.
INSERT INTO account VALUES (30, NULL), (30, NULL) ON CONFLICT (uid) DO UPDATE SET visits = 1;
--> ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time
INSERT INTO account VALUES (1, NULL), (1, NULL) ON CONFLICT (uid) DO UPDATE SET visits = 1;
--> ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time
INSERT INTO account VALUES (1, NULL, 1), (1, NULL, 2) ON CONFLICT (uid) DO UPDATE SET visits = 77 WHERE excluded.visits = 2;
--> INSERT 0 1
INSERT INTO account (uid) VALUES (1), (101) ON CONFLICT (uid) DO UPDATE SET uid = account.uid + 100;
--> ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time
INSERT INTO account (uid) VALUES (1), (1) ON CONFLICT (uid) DO UPDATE SET uid = account.uid + 100 RETURNING *;
--> uid int8 | email text | visits int4
--> 1 | NULL | 0
--> 101 | a | 77
INSERT INTO account (uid) VALUES (1) ON CONFLICT (uid) DO UPDATE SET email = 'z';
--> ERROR 23505: duplicate key value violates unique constraint "account_email_key"
INSERT INTO account (uid) VALUES (1) ON CONFLICT (uid) DO UPDATE SET visits = NULL;
--> ERROR 23502: null value in column "visits" of relation "account" violates not-null constraint
INSERT INTO account VALUES (1, NULL, NULL) ON CONFLICT DO NOTHING;
--> ERROR 23502: null value in column "visits" of relation "account" violates not-null constraint

INSERT INTO account (uid) VALUES (1) ON CONFLICT DO UPDATE SET visits = 1;
--> ERROR 42601: ON CONFLICT DO UPDATE requires inference specification or constraint name
INSERT INTO account (uid) VALUES (1) ON CONFLICT (visits) DO NOTHING;
--> ERROR 42P10: there is no unique or exclusion constraint matching the ON CONFLICT specification
INSERT INTO account (uid) VALUES (1) ON CONFLICT (uid, email) DO NOTHING;
--> ERROR 42P10: there is no unique or exclusion constraint matching the ON CONFLICT specification
INSERT INTO account (uid) VALUES (1) ON CONFLICT (lower(email)) DO NOTHING;
--> ERROR 42P10: there is no unique or exclusion constraint matching the ON CONFLICT specification
INSERT INTO account (uid) VALUES (1) ON CONFLICT (missing) DO NOTHING;
--> ERROR 42703: column "missing" does not exist
INSERT INTO account (uid) VALUES (1) ON CONFLICT (uid DESC) DO NOTHING;
--> ERROR 42P10: ASC/DESC is not allowed in ON CONFLICT clause
INSERT INTO account (uid) VALUES (1) ON CONFLICT (uid) WHERE visits > 0 DO NOTHING;
--> INSERT 0 0
INSERT INTO account (uid) VALUES (1) ON CONFLICT ON CONSTRAINT missing DO NOTHING;
--> ERROR 42704: constraint "missing" for table "account" does not exist
INSERT INTO account (uid) VALUES (1) ON CONFLICT (uid) DO UPDATE SET visits = visits + 1;
--> ERROR 42702: column reference "visits" is ambiguous
INSERT INTO account (uid) VALUES (1) ON CONFLICT (uid) DO UPDATE SET visits = 1 RETURNING excluded.uid;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "excluded"
SELECT * FROM account;
--> uid int8 | email text | visits int4
--> 1 | NULL | 0
--> 2 | z | 0
--> 3 | NULL | 3
--> 4 | d | 5
--> 11 | n2 | 0
--> 13 | n3 | 0
--> 14 | NULL | 0
--> 15 | NULL | 0
--> 21 | NULL | 0
--> 22 | NULL | 0
--> 101 | a | 77
--> -7 | NULL | 5

-- Many batches, against stored rows and the transaction's own.
CREATE TABLE tag (uid text, code int, value numeric, PRIMARY KEY (uid, code));
INSERT INTO tag SELECT 'u' || n / 3, n % 3, n FROM generate_series(1, 6000) n;
--> INSERT 0 6000
BEGIN;
INSERT INTO tag SELECT 'u' || n / 3, n % 3, 1 FROM generate_series(3000, 9000) n
ON CONFLICT (code, uid) DO UPDATE SET value = tag.value + excluded.value;
--> INSERT 0 6001
DELETE FROM tag WHERE code = 0;
--> DELETE 3000
INSERT INTO tag SELECT 'u' || n % 5000, 0, 2 FROM generate_series(1, 12000) n ON CONFLICT DO NOTHING;
--> INSERT 0 5000
INSERT INTO tag VALUES ('u2999', 1, 5) ON CONFLICT (uid, code) DO UPDATE SET value = tag.value + excluded.value RETURNING *;
--> uid text | code int4 | value numeric
--> u2999 | 1 | 6
COMMIT;
INSERT INTO tag SELECT 'w' || n % 5000, 0, 2 FROM generate_series(1, 5001) n ON CONFLICT (uid, code) DO UPDATE SET value = 0;
--> ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time
SELECT code, count(*), sum(value) FROM tag GROUP BY 1;
--> code int4 | count int8 | sum numeric
--> 0 | 5000 | 10000
--> 1 | 3000 | 6001005
--> 2 | 3000 | 6003000

CREATE TABLE free (n int);
INSERT INTO free VALUES (1), (1) ON CONFLICT DO NOTHING;
--> INSERT 0 2

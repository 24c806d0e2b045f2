-- Every kind of object that pgvenn has, some of them changed after views came to depend on them.
CREATE TABLE tag_1 (uid bigint PRIMARY KEY, tag1 text);
CREATE TABLE tag_2 (uid bigint NOT NULL, tag2 text, UNIQUE (uid, tag2));
CREATE TABLE tag_3 (uid bigint, tag3 integer NOT NULL DEFAULT 0);
CREATE INDEX tag_3_by_value ON tag_3 (tag3);
INSERT INTO tag_1 SELECT n, CASE n % 3 WHEN 0 THEN 'x' WHEN 1 THEN 'y' END FROM generate_series(1, 3000) n;
INSERT INTO tag_2 SELECT n, CASE n % 2 WHEN 0 THEN 'a' ELSE 'b' END FROM generate_series(1, 2400) n;
INSERT INTO tag_3 SELECT n, n % 5 FROM generate_series(1, 3000) n;

CREATE VIEW audience AS SELECT uid FROM tag_1 JOIN tag_2 USING (uid) WHERE tag1 = 'x' AND tag2 = 'a';
CREATE MATERIALIZED VIEW saved AS SELECT uid FROM audience;
COMMENT ON MATERIALIZED VIEW saved IS 'last month''s buyers';

CREATE SCHEMA "Sales";
CREATE SEQUENCE "Sales".ticket AS integer START 10 INCREMENT 5;
CREATE TABLE "Sales"."Order" (
    id serial PRIMARY KEY,
    line bigint GENERATED ALWAYS AS IDENTITY,
    gone int,
    "user" uuid UNIQUE,
    city varchar(20) NOT NULL DEFAULT 'unknown',
    code char(3),
    amount numeric(10, 2) CONSTRAINT positive CHECK (amount IS NOT NULL),
    paid boolean DEFAULT false,
    weight real,
    placed timestamptz(3) DEFAULT now(),
    due date,
    wait interval,
    labels text[] DEFAULT '{}',
    extra jsonb,
    scan bytea,
    ticket int DEFAULT nextval('"Sales".ticket')
);
ALTER TABLE "Sales"."Order" DROP COLUMN gone;
COMMENT ON TABLE "Sales"."Order" IS 'one row for each line';
COMMENT ON COLUMN "Sales"."Order".city IS 'where it goes';
INSERT INTO "Sales"."Order" (city, amount, placed, labels, extra, scan)
VALUES (E'tab\there\\', 12.5, '2024-05-06 07:08:09.5+00', '{a,"b c"}', '{"k": [1]}', '\x00ff'), ('杭州', 1, NULL, NULL, NULL, NULL);

CREATE TABLE draft (uid int, score int);
INSERT INTO draft VALUES (1, 10), (2, 20);
CREATE VIEW whole AS SELECT * FROM draft;
CREATE VIEW named (who, points) AS SELECT d.uid, score FROM draft d WHERE score > 10;
CREATE VIEW nested AS WITH visits AS (TABLE draft) SELECT count(*) FROM visits, draft WHERE draft.uid = visits.uid;
ALTER TABLE draft RENAME TO visits;
ALTER TABLE visits RENAME score TO pages;
ALTER TABLE visits ADD COLUMN score text;

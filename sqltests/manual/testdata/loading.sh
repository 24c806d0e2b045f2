mkdir -p /srv/exports
printf 'uid,tag\n1,golf\n2,chess\n' >export.csv
echo '{"uid": 3, "tag": "golf"}' | gzip >tags.jsonl.gz

createdb -h 127.0.0.1 -p 5432 -U postgres sales
psql postgres://ann@warehouse/sales -c 'CREATE TABLE orders AS SELECT 1 AS uid'

pgvenn serve --files s3://lake/tags
psql -h 127.0.0.1 -U postgres -v ON_ERROR_STOP=1 <<'END'
COPY (SELECT 4::bigint AS uid, 'tennis' AS tag) TO 's3://lake/tags/2025-04-03/part.parquet' (FORMAT parquet);
CREATE ROLE analyst;
CREATE TABLE users AS SELECT uid, (ARRAY['x', 'y'])[uid % 2 + 1] AS tag1 FROM generate_series(1, 100) uid;
CREATE MATERIALIZED VIEW golfers AS SELECT uid FROM users WHERE tag1 = 'x';
END

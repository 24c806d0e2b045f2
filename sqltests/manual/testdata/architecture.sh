psql -h 127.0.0.1 -U postgres -v ON_ERROR_STOP=1 <<'END'
CREATE TABLE tag_1 AS SELECT uid, (ARRAY['x', 'y', 'z'])[uid % 3 + 1] AS tag1 FROM generate_series(1, 100) uid;
CREATE TABLE tag_2 AS SELECT uid, (ARRAY['a', 'b'])[uid % 2 + 1] AS tag2 FROM generate_series(1, 100) uid;
END

CREATE TABLE events (uid int, raw json, props jsonb);
INSERT INTO events SELECT uid, doc::json, doc::jsonb FROM (VALUES
  (1, '{"plan": "pro", "seats": 5, "tags": ["a", "b"], "plan": "team"}'),
  (2, '{"seats": 5.0,  "address": {"city": "Tromsø", "zip": null}}'),
  (3, '[1, "two"]'),
  (4, NULL)) v(uid, doc);
--> INSERT 0 4

SELECT uid, raw, props FROM events;
--> uid int4 | raw json | props jsonb
--> 1 | {"plan": "pro", "seats": 5, "tags": ["a", "b"], "plan": "team"} | {"plan": "team", "tags": ["a", "b"], "seats": 5}
--> 2 | {"seats": 5.0,  "address": {"city": "Tromsø", "zip": null}} | {"seats": 5.0, "address": {"zip": null, "city": "Tromsø"}}
--> 3 | [1, "two"] | [1, "two"]
--> 4 | NULL | NULL
SELECT uid, raw ->> 'plan' AS plan, props #>> '{address,city}' AS city, props -> -1 AS last, props['tags'][0] AS tag FROM events;
--> uid int4 | plan text | city text | last jsonb | tag jsonb
--> 1 | team | NULL | NULL | "\"a\""
--> 2 | NULL | Tromsø | NULL | NULL
--> 3 | NULL | NULL | "\"two\"" | NULL
--> 4 | NULL | NULL | NULL | NULL
SELECT uid FROM events WHERE props @> '{"seats": 5}';
--> uid int4
--> 1
--> 2
SELECT uid FROM events WHERE props ?| '{address,two}';
--> uid int4
--> 2
--> 3
SELECT count(DISTINCT props -> 'seats'), sum((props -> 'seats')::int), sum((raw ->> 'seats')::numeric) FROM events;
--> count int8 | sum int8 | sum numeric
--> 1 | 10 | 10.0
SELECT uid, tag, n FROM events, jsonb_array_elements_text(props -> 'tags') WITH ORDINALITY t(tag, n);
--> uid int4 | tag text | n int8
--> 1 | a | 1
--> 1 | b | 2
SELECT key, value FROM events, json_each(raw) WHERE uid = 1;
--> key text | value json
--> plan | "\"pro\""
--> plan | "\"team\""
--> seats | 5
--> tags | ["a", "b"]
SELECT json_agg(e ORDER BY uid) FROM (SELECT uid, props -> 'seats' AS seats FROM events) e;
--> json_agg json
--> "[{\"uid\":1,\"seats\":5}, \n {\"uid\":2,\"seats\":5.0}, \n {\"uid\":3,\"seats\":null}, \n {\"uid\":4,\"seats\":null}]"
SELECT jsonb_object_agg(uid, props -> 'seats' ORDER BY uid), json_object_agg(uid, uid > 2 ORDER BY uid) FROM events;
--> jsonb_object_agg jsonb | json_object_agg json
--> {"1": 5, "2": 5.0, "3": null, "4": null} | { "1" : false, "2" : false, "3" : true, "4" : true }
SELECT json_agg(uid) FROM events WHERE uid > 9;
--> json_agg json
--> NULL
SELECT row_to_json(e), to_jsonb(e) FROM events e WHERE uid = 2;
--> row_to_json json | to_jsonb jsonb
--> {"uid":2,"raw":{"seats": 5.0,  "address": {"city": "Tromsø", "zip": null}},"props":{"seats": 5.0, "address": {"zip": null, "city": "Tromsø"}}} | {"raw": {"seats": 5.0, "address": {"zip": null, "city": "Tromsø"}}, "uid": 2, "props": {"seats": 5.0, "address": {"zip": null, "city": "Tromsø"}}}
SELECT json_build_object('at', timestamp '2024-01-02 03:04', 'n', 'NaN'::float8, 'big', 1e20::float8, 'text', E'a"\n');
--> json_build_object json
--> {"at" : "2024-01-02T03:04:00", "n" : "NaN", "big" : 1e+20, "text" : "a\"\n"}
SELECT jsonb_pretty(jsonb_strip_nulls(props) || '{"empty": []}') FROM events WHERE uid = 2;
--> jsonb_pretty text
--> "{\n    \"empty\": [\n    ],\n    \"seats\": 5.0,\n    \"address\": {\n        \"city\": \"Tromsø\"\n    }\n}"
SELECT jsonb_set(props, '{tags,9}', '"z"') - 'plan' #- '{tags,0}' FROM events WHERE uid = 1;
--> ?column? jsonb
--> {"tags": ["b", "z"], "seats": 5}
SELECT jsonb_set('{}', '{a}', '1', create_if_missing => false);
--> jsonb_set jsonb
--> {}

SELECT jsonb_each(props) FROM events WHERE uid = 3;
--> ERROR 22023: cannot call jsonb_each on a non-object
SELECT json_object_agg(raw ->> 'plan', uid) FROM events;
--> ERROR 22023: field name must not be null
SELECT json_build_object('a');
--> ERROR 22023: argument list must have even number of elements
SELECT jsonb_insert(props, '{seats}', '1') FROM events WHERE uid = 1;
--> ERROR 22023: cannot replace existing key
SELECT (props -> 'plan')::int FROM events WHERE uid = 1;
--> ERROR 22023: cannot cast jsonb string to type integer
SELECT raw = raw FROM events;
--> ERROR 42883: operator does not exist: json = json

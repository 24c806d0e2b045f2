SELECT a, b, a @> b, a <@ b, a && b, a || b FROM (VALUES ('{}'::int[]), ('{1,NULL}'), ('[0:1]={2,1}'), (NULL)) x(a), (VALUES ('{}'::int[]), ('{NULL}'), ('{1,1}')) y(b);
--> a int4[] | b int4[] | ?column? bool | ?column? bool | ?column? bool | ?column? int4[]
--> NULL | {1,1} | NULL | NULL | NULL | {1,1}
--> NULL | {NULL} | NULL | NULL | NULL | {NULL}
--> NULL | {} | NULL | NULL | NULL | {}
--> [0:1]={2,1} | {1,1} | t | f | t | [0:3]={2,1,1,1}
--> [0:1]={2,1} | {NULL} | f | f | f | [0:2]={2,1,NULL}
--> [0:1]={2,1} | {} | t | f | f | [0:1]={2,1}
--> {1,NULL} | {1,1} | t | f | t | {1,NULL,1,1}
--> {1,NULL} | {NULL} | f | f | f | {1,NULL,NULL}
--> {1,NULL} | {} | t | f | f | {1,NULL}
--> {} | {1,1} | f | t | f | {1,1}
--> {} | {NULL} | f | t | f | {NULL}
--> {} | {} | t | t | f | {}

-- Long arrays are searched in sorted order.
SELECT n, a @> ARRAY[n, 3], ARRAY[n, NULL] && a FROM (SELECT array_agg(nullif(i * 37 % 100, 50)) FROM generate_series(1, 99) i) t(a), unnest(ARRAY[0, 1, 50, 99]) n;
--> n int4 | ?column? bool | ?column? bool
--> 0 | f | f
--> 1 | t | t
--> 50 | f | f
--> 99 | t | t

SELECT ARRAY[[1, 2]] || ARRAY[3, 4], ARRAY[3, 4] || ARRAY[[1, 2]], 0 || '[5:6]={1,2}'::int[], array_remove('[5:6]={1,2}'::int[], 1), array_remove(ARRAY[1], 1);
--> ?column? int4[] | ?column? int4[] | ?column? int4[] | array_remove int4[] | array_remove int4[]
--> {{1,2},{3,4}} | {{3,4},{1,2}} | [5:7]={0,1,2} | [5:5]={2} | {}
SELECT ARRAY[[1, 2]] || ARRAY[3];
--> ERROR 2202E: cannot concatenate incompatible arrays
SELECT ARRAY[[1, 2]] || 3;
--> ERROR 22000: argument must be empty or one-dimensional array
SELECT array_remove(ARRAY[1.0, 1.00, NULL, 2], 1), array_replace(ARRAY['a', NULL], NULL, 'b'), array_positions('[3:5]={a,b,a}'::text[], 'a');
--> array_remove numeric[] | array_replace text[] | array_positions int4[]
--> {NULL,2} | {a,b} | {3,5}
SELECT ARRAY['{}'::json] @> ARRAY['{}'::json];
--> ERROR 42883: could not identify an equality operator for type json
SELECT string_to_array('', ','), string_to_array('aé', NULL), string_to_array('a,b', ''), string_to_array(',a,', ',', 'a'), array_to_string(ARRAY[[true], [NULL::bool]], '|', '?');
--> string_to_array text[] | string_to_array text[] | string_to_array text[] | string_to_array text[] | array_to_string text
--> {} | {a,é} | {"a,b"} | {"",NULL,""} | "t|?"
SELECT count(*), sum(x) FROM unnest((SELECT array_agg(i) FROM generate_series(1, 5000) i)) x;
--> count int8 | sum int8
--> 5000 | 12502500

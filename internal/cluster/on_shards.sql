CREATE OR REPLACE FUNCTION pgvenn.on_shards(query text) RETURNS SETOF record
LANGUAGE plpgsql SET search_path = pg_catalog, {dblink}, pg_temp AS $function$
DECLARE
  shards CONSTANT int := {count};
  prefix CONSTANT text := 'pgvenn_shard_';
  shard int := 0;
  place text;
  types text[];
  first_types text[];
  columns text;
  detail text;
  hint text;
BEGIN
  -- The query starts nowhere until every shard has answered, is the one expected, and has accepted it.
  FOR n IN 0 .. shards - 1 LOOP
    shard := n;
    PERFORM dblink_connect(prefix || n, prefix || n);
    SELECT r.place, r.types INTO place, types FROM dblink(prefix || n, format(
      $$SELECT (SELECT number || ' of ' || count FROM pgvenn.shard), pgvenn.result_types(%L), set_config('TimeZone', %L, false)$$,
      coalesce(query, ''), current_setting('TimeZone'))) AS r (place text, types text[], zone text);
    first_types := coalesce(first_types, types);
    IF place IS DISTINCT FROM n || ' of ' || shards THEN
      RAISE object_not_in_prerequisite_state USING MESSAGE = 'the database at its address is ' || coalesce('shard ' || place, 'no shard');
    ELSIF types <> first_types THEN
      RAISE datatype_mismatch USING MESSAGE = format('the query gives %s, but %s on shard 0', types, first_types);
    END IF;
  END LOOP;

  -- A type that this server lacks comes as text, and so does the status of a statement that gives no rows.
  SELECT coalesce(string_agg(format('c%s %s', position,
      CASE WHEN t.oid IS NULL THEN 'text' WHEN name LIKE '%(%' THEN name ELSE format_type(t.oid, -1) END), ', ' ORDER BY position), 'status text')
    INTO columns
    FROM unnest(types) WITH ORDINALITY AS given (name, position) LEFT JOIN pg_type t ON t.oid = to_regtype(name) AND t.typtype <> 'p';

  FOR n IN 0 .. shards - 1 LOOP
    shard := n;
    IF dblink_send_query(prefix || n, query) <> 1 THEN -- dblink would go on to return no rows.
      RAISE connection_failure USING MESSAGE = dblink_error_message(prefix || n);
    END IF;
  END LOOP;
  FOR n IN 0 .. shards - 1 LOOP
    shard := n;
    WHILE dblink_is_busy(prefix || n) = 1 LOOP -- dblink's own wait cannot be cancelled.
      PERFORM pg_sleep(0.001);
    END LOOP;
    RETURN QUERY EXECUTE format('SELECT * FROM dblink_get_result(%L) AS r (%s)', prefix || n, columns);
    PERFORM dblink_disconnect(prefix || n);
  END LOOP;
EXCEPTION WHEN OTHERS OR query_canceled THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
  PERFORM dblink_disconnect(name) FROM unnest(dblink_get_connections()) AS name WHERE starts_with(name, prefix);
  RAISE USING ERRCODE = SQLSTATE, MESSAGE = concat_ws(E'\n', format('shard %s: %s', shard, SQLERRM), nullif(detail, ''), nullif(hint, ''));
END $function$;

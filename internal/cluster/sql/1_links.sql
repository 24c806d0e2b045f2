-- A link is a dblink connection to a shard, which a session keeps between calls. The functions whose names start with an
-- underscore are the parts of the others. All of them run with their caller's rights.
--
-- A call goes: _begin, any number of _send and _receive, and _end. If it fails it goes to _fail, which drops the links.

-- Gives the open links, in the order of their shards.
CREATE OR REPLACE FUNCTION pgvenn._links() RETURNS text[] LANGUAGE plpgsql AS $function$
BEGIN
  RETURN ARRAY(SELECT link FROM unnest({dblink}.dblink_get_connections()) link WHERE starts_with(link, 'pgvenn_shard_') ORDER BY link COLLATE "C");
END $function$;

CREATE OR REPLACE FUNCTION pgvenn.disconnect() RETURNS void LANGUAGE plpgsql {settings} AS $function$
BEGIN
  PERFORM {dblink}.dblink_disconnect(link) FROM unnest(pgvenn._links()) link;
END $function$;

-- Names the links that the caller should have. Another role, address or mapping gives other names.
CREATE OR REPLACE FUNCTION pgvenn._wanted_links() RETURNS text[] LANGUAGE plpgsql AS $function$
BEGIN
  RETURN ARRAY(
    SELECT format('pgvenn_shard_%s_%s', lpad(shard::text, 4, '0'), to_hex(hashtextextended(concat_ws(' ',
      current_user, has_server_privilege(s.oid, 'USAGE'), s.srvoptions,
      ARRAY(SELECT concat(umid, substring(umoptions::text FROM 'user=[^,]*')) FROM pg_user_mappings WHERE srvid = s.oid ORDER BY umid)), 0)))
    FROM generate_series(0, {count} - 1) shard LEFT JOIN pg_foreign_server s ON s.srvname = 'pgvenn_shard_' || shard
    ORDER BY shard);
END $function$;

-- This is false within a SECURITY DEFINER function. Its caller could use a link that it left, or leave it one that leads
-- to a server of the caller's own.
CREATE OR REPLACE FUNCTION pgvenn._may_keep_links() RETURNS boolean LANGUAGE sql STABLE
AS $function$ SELECT pg_has_role(session_user, current_user, 'MEMBER') $function$;

-- Waits for a result. dblink's own wait cannot be cancelled, so this polls. A poll reads only a part of a large result, so there
-- are several between the sleeps. Polling for longer would take the core from a shard on the same machine.
CREATE OR REPLACE FUNCTION pgvenn._wait(link text) RETURNS void LANGUAGE plpgsql AS $function$
DECLARE
  polls bigint := 0;
BEGIN
  WHILE {dblink}.dblink_is_busy(link) = 1 LOOP
    polls := polls + 1;
    IF polls % 16 = 0 THEN
      PERFORM pg_sleep(0.0001); -- This is rounded up to one millisecond, and 0.001 to two.
    END IF;
  END LOOP;
END $function$;

CREATE OR REPLACE FUNCTION pgvenn._send(link text, statement text) RETURNS void LANGUAGE plpgsql AS $function$
BEGIN
  IF {dblink}.dblink_send_query(link, statement) <> 1 THEN -- dblink would go on to return no rows.
    RAISE connection_failure USING MESSAGE = format('shard %s: %s', split_part(link, '_', 3)::int, {dblink}.dblink_error_message(link));
  END IF;
END $function$;

-- Gives the results that a link has yet to deliver. Each is a status, or one row of one column.
CREATE OR REPLACE FUNCTION pgvenn._receive(link text) RETURNS text[] LANGUAGE plpgsql AS $function$
DECLARE
  results text[] := '{}';
  result text;
BEGIN
  LOOP
    PERFORM pgvenn._wait(link);
    SELECT r.value INTO result FROM {dblink}.dblink_get_result(link) AS r (value text);
    EXIT WHEN NOT FOUND;
    results := results || result;
  END LOOP;
  RETURN results;
END $function$;

CREATE OR REPLACE FUNCTION pgvenn._on_each(statement text) RETURNS void LANGUAGE plpgsql AS $function$
BEGIN
  PERFORM pgvenn._send(link, statement) FROM unnest(pgvenn._links()) link;
  PERFORM pgvenn._receive(link) FROM unnest(pgvenn._links()) link;
END $function$;

-- Gives the statement that passes the caller's settings on to a shard, and asks which shard it is.
CREATE OR REPLACE FUNCTION pgvenn._greeting() RETURNS text LANGUAGE plpgsql AS $function$
BEGIN
  RETURN format('SELECT pgvenn.greet(%L, %L, %L, %L)',
    current_setting('TimeZone'),
    current_setting('DateStyle'),
    current_setting('IntervalStyle'),
    -- A shard takes no time that is far from its own.
    CASE WHEN clock_timestamp() - now() < interval '30 seconds' THEN now() ELSE clock_timestamp() END);
END $function$;

-- Starts a transaction on every shard, and checks that each is the one expected. In the same round trip it puts a question
-- to the first few shards, and gives their answers.
CREATE OR REPLACE FUNCTION pgvenn._begin(modes text, question text, asked int) RETURNS text[] LANGUAGE plpgsql AS $function$
DECLARE
  links CONSTANT text[] := pgvenn._wanted_links();
  kept CONSTANT boolean := pgvenn._may_keep_links() AND links = pgvenn._links();
  opening CONSTANT text := format('BEGIN ISOLATION LEVEL %s%s; %s',
    modes, CASE current_setting('transaction_read_only') WHEN 'on' THEN ' READ ONLY' END, pgvenn._greeting());
  results text[];
  answers text[];
  polls_until timestamptz;
  detail text;
BEGIN
  IF NOT kept THEN
    PERFORM pgvenn.disconnect();
    FOR shard IN 0 .. {count} - 1 LOOP
      BEGIN
        PERFORM {dblink}.dblink_connect(links[shard + 1], 'pgvenn_shard_' || shard);
      EXCEPTION WHEN OTHERS THEN
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
        RAISE USING ERRCODE = SQLSTATE, MESSAGE = format('shard %s: %s', shard, SQLERRM), DETAIL = detail;
      END;
    END LOOP;
  END IF;
  FOR shard IN 0 .. {count} - 1 LOOP
    PERFORM pgvenn._receive(links[shard + 1]); -- The last call did not wait for its end.
    PERFORM pgvenn._send(links[shard + 1], concat_ws('; ', opening, CASE WHEN shard < asked THEN question END));
  END LOOP;
  -- The shards have little to do here, and mostly answer sooner than the shortest sleep would end.
  polls_until := clock_timestamp() + interval '1 millisecond';
  FOR shard IN 0 .. {count} - 1 LOOP
    WHILE clock_timestamp() < polls_until AND {dblink}.dblink_is_busy(links[shard + 1]) = 1 LOOP
    END LOOP;
    results := pgvenn._receive(links[shard + 1]);
    IF results[2] IS DISTINCT FROM format('shard %s of {count}', shard) THEN
      RAISE object_not_in_prerequisite_state USING MESSAGE = format('shard %s: the database at its address is %s', shard, results[2]);
    END IF;
    answers := answers || results[3];
  END LOOP;
  RETURN answers;
EXCEPTION WHEN connection_exception OR admin_shutdown OR crash_shutdown OR SQLSTATE '57P05' THEN
  IF NOT kept THEN
    RAISE;
  END IF;
  -- A shard has restarted, or has closed an idle link. Nothing has run yet, so it is safe to start again.
  PERFORM pgvenn.disconnect();
  RETURN pgvenn._begin(modes, question, asked);
END $function$;

-- Ends a call with a last statement. It does not wait for a ROLLBACK, which has nothing to report.
CREATE OR REPLACE FUNCTION pgvenn._end(statement text) RETURNS void LANGUAGE plpgsql AS $function$
BEGIN
  IF statement = 'ROLLBACK' THEN
    PERFORM pgvenn._send(link, statement) FROM unnest(pgvenn._links()) link;
  ELSE
    PERFORM pgvenn._on_each(statement);
  END IF;
  IF NOT pgvenn._may_keep_links() THEN
    PERFORM pgvenn.disconnect();
  END IF;
END $function$;

-- Drops the links, whose state is now unknown, and raises an error again with the number of its shard.
CREATE OR REPLACE FUNCTION pgvenn._fail(state text, message text, detail text, hint text, context text) RETURNS void LANGUAGE plpgsql AS $function$
DECLARE
  -- dblink names the link in the context of a shard's error.
  shard CONSTANT int := substring(context FROM 'pgvenn_shard_([0-9]{4})_');
BEGIN
  PERFORM pgvenn.disconnect();
  message := concat_ws(E'\n', message, nullif(detail, ''), nullif(hint, ''));
  IF shard IS NOT NULL THEN
    BEGIN
      message := pgvenn._from_shard(message);
    EXCEPTION WHEN data_exception THEN
      NULL; -- The message has a character that this database lacks, and says more as it is than that error would.
    END;
  END IF;
  RAISE USING ERRCODE = state, MESSAGE = concat('shard ' || shard || ': ', message);
END $function$;

-- Settings: their spelling, their checks, and how they follow transactions.
SET statement_timeout = '90s';
SHOW statement_timeout;
--> statement_timeout text
--> 90s
SET statement_timeout = 120000;
SHOW statement_timeout;
--> statement_timeout text
--> 2min
SET statement_timeout = '1.5 h';
SHOW statement_timeout;
--> statement_timeout text
--> 90min
-- @message
SET statement_timeout = 'soon';
--> ERROR 22023: invalid value for parameter "statement_timeout": "soon"
-- @message
SET statement_timeout = -1;
--> ERROR 22023: -1 ms is outside the valid range for parameter "statement_timeout" (0 .. 2147483647)
RESET statement_timeout;
SHOW statement_timeout;
--> statement_timeout text
--> 0
SET work_mem = '2048MB';
SHOW work_mem;
--> work_mem text
--> 2GB
SET enable_hashjoin = false;
SHOW enable_hashjoin;
--> enable_hashjoin text
--> off
-- @message
SET enable_hashjoin = maybe;
--> ERROR 22023: parameter "enable_hashjoin" requires a Boolean value
-- @message
SET application_name = a, b;
--> ERROR 22023: SET application_name takes only one argument
-- @message
SET missing = 1;
--> ERROR 42704: unrecognized configuration parameter "missing"
-- @message
SHOW missing;
--> ERROR 42704: unrecognized configuration parameter "missing"
-- @message
SET server_version = 16;
--> ERROR 55P02: parameter "server_version" cannot be changed

SET extra_float_digits = 0;
SELECT 0.1::float8 + 0.2::float8;
--> ?column? float8
--> 0.3
SET extra_float_digits TO DEFAULT;
SELECT 0.1::float8 + 0.2::float8;
--> ?column? float8
--> 0.30000000000000004
-- @message
SET extra_float_digits = 4;
--> ERROR 22023: 4 is outside the valid range for parameter "extra_float_digits" (-15 .. 3)

SET datestyle = iso, dmy;
SHOW datestyle;
--> DateStyle text
--> ISO, DMY
SELECT '01/02/2024'::date;
--> date date
--> 2024-02-01
SET datestyle = 'ISO';
SHOW datestyle;
--> DateStyle text
--> ISO, DMY
SET datestyle = nonsense;
--> ERROR 22023: invalid value for parameter "DateStyle": "nonsense"

SET TIME ZONE 'asia/tokyo';
SHOW timezone;
--> TimeZone text
--> Asia/Tokyo
SELECT '2024-01-01 00:00+00'::timestamptz;
--> timestamptz timestamptz
--> 2024-01-01 09:00:00+09
SET TIME ZONE -7;
SHOW timezone;
--> TimeZone text
--> <-07>+07
SELECT '2024-01-01 00:00+00'::timestamptz;
--> timestamptz timestamptz
--> 2023-12-31 17:00:00-07
SET timezone = 'GMT';
SHOW timezone;
--> TimeZone text
--> GMT
-- @message
SET timezone = 'Nowhere/Land';
--> ERROR 22023: invalid value for parameter "TimeZone": "Nowhere/Land"
SET client_encoding = '''utf-8''';
SHOW client_encoding;
--> client_encoding text
--> UTF8

CREATE SCHEMA "Sales";
SET search_path = "Sales", missing, public;
SHOW search_path;
--> search_path text
--> "\"Sales\", missing, public"
SELECT current_schema(), current_schemas(false);
--> current_schema name | current_schemas name[]
--> Sales | {Sales,public}
SELECT set_config('search_path', ' PUBLIC , "Sales"', false);
--> set_config text
--> " PUBLIC , \"Sales\""
SELECT current_schemas(false);
--> current_schemas name[]
--> {public,Sales}
SELECT set_config('search_path', 'a,,b', false);
--> ERROR 22023: invalid value for parameter "search_path": "a,,b"
SELECT set_config('search_path', '', false);
--> set_config text
--> ""
CREATE TABLE t (a int);
--> ERROR 3F000: no schema has been selected to create in
RESET ALL;
SHOW search_path;
--> search_path text
--> "\"$user\", public"

SHOW app.tenant;
--> ERROR 42704: unrecognized configuration parameter "app.tenant"
SET app.tenant = 'one';
BEGIN;
SET app.tenant = 'two';
SET LOCAL app.tenant = 'three';
SAVEPOINT a;
SET app.tenant = 'four';
ROLLBACK TO a;
SHOW app.tenant;
--> app.tenant text
--> three
COMMIT;
SHOW app.tenant;
--> app.tenant text
--> two
BEGIN;
SET app.tenant = 'five';
ROLLBACK;
SET app.tenant = 'six'; SELECT 1 / 0;
--> ERROR 22012: division by zero
SET LOCAL app.tenant = 'seven';
SELECT set_config('app.tenant', 'eight', true);
--> set_config text
--> eight
SELECT current_setting('APP.tenant');
--> current_setting text
--> two
DISCARD ALL;
SHOW app.tenant;
--> app.tenant text
--> ""
-- A custom setting stays known after the transaction that made it.
SELECT set_config('app.brief', 'x', true);
--> set_config text
--> x
SELECT current_setting('app.brief');
--> current_setting text
--> ""

-- Values that would change answers are refused.
-- @pgvenn
SET datestyle = 'German';
--> ERROR 0A000: DateStyle "German" is not supported
-- @pgvenn
SET standard_conforming_strings = off;
--> ERROR 0A000: standard_conforming_strings "off" is not supported
-- @pgvenn
SET client_encoding = 'LATIN1';
--> ERROR 0A000: client_encoding "LATIN1" is not supported
-- @pgvenn
SET pgvenn.kernel = 'portable';
--> ERROR 55P02: parameter "pgvenn.kernel" cannot be changed
-- @pgvenn
SET pgvenn.bitmap_rewrit = off;
--> ERROR 42602: invalid configuration parameter name "pgvenn.bitmap_rewrit"

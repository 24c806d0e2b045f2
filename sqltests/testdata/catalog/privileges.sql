-- How roles and grants show, and what a role is not shown.
CREATE ROLE readers;
CREATE USER "Ann Lee" CONNECTION LIMIT 3 VALID UNTIL '2100-01-01' IN ROLE readers;
ALTER ROLE "Ann Lee" SET statement_timeout = '5s';
CREATE SCHEMA shop;
CREATE TABLE open (uid int PRIMARY KEY);
CREATE TABLE closed (uid int PRIMARY KEY);
INSERT INTO closed VALUES (1);
GRANT SELECT, UPDATE ON open TO readers;
GRANT INSERT ON open TO "Ann Lee" WITH GRANT OPTION;
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO readers;

SELECT rolname, rolsuper, rolcanlogin, rolconnlimit, rolvaliduntil, rolpassword, rolconfig FROM pg_roles WHERE oid >= 16384;

SELECT roleid::regrole, member::regrole, admin_option FROM pg_auth_members WHERE member >= 16384;

SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relname IN ('open', 'closed');

SELECT grantee::regrole, privilege_type, is_grantable FROM pg_class, aclexplode(relacl) WHERE relname = 'open' AND grantee <> 10;

SELECT defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl FROM pg_default_acl;

SELECT has_table_privilege('readers', 'open', 'insert, update'), has_table_privilege('readers', 'open', 'delete'),
  has_table_privilege('Ann Lee', 'open'::regclass, 'insert with grant option'), has_table_privilege('public', 'open', 'select'),
  has_table_privilege(0, 'select'), has_column_privilege('readers', 'open', 'uid', 'select'), has_schema_privilege('readers', 'shop', 'usage'),
  has_database_privilege('readers', 'postgres', 'temp'), pg_has_role('Ann Lee', 'readers', 'usage'), pg_has_role('readers', 'Ann Lee', 'member');

SELECT has_table_privilege('open', 'usage');

SELECT has_table_privilege('absent', 'open', 'select');

SELECT has_column_privilege('open', 'absent', 'select');

SET ROLE "Ann Lee";
SELECT table_name FROM information_schema.tables WHERE table_schema = 'public';

SELECT schema_name FROM information_schema.schemata WHERE schema_name IN ('public', 'shop');

SELECT grantee, privilege_type, is_grantable, with_hierarchy FROM information_schema.table_privileges WHERE table_schema = 'public';

SELECT usename, query, state FROM pg_stat_activity WHERE pid = pg_backend_pid();

SELECT pg_cancel_backend(pg_backend_pid());

-- @pgvenn
SELECT reltuples, relpages, pg_relation_size(oid), pg_database_size('postgres') FROM pg_class WHERE relname = 'closed';
--> reltuples float4 | relpages int4 | pg_relation_size int8 | pg_database_size int8
--> -1 | 0 | NULL | NULL

RESET ROLE;
DROP OWNED BY readers, "Ann Lee";
DROP ROLE readers, "Ann Lee";

-- How roles and grants show, and what a role is not shown.
CREATE ROLE readers;
CREATE USER "Ann Lee" CONNECTION LIMIT 3 VALID UNTIL '2100-01-01' IN ROLE readers;
--> CREATE ROLE
ALTER ROLE "Ann Lee" SET statement_timeout = '5s';
CREATE SCHEMA shop;
CREATE TABLE open (uid int PRIMARY KEY);
CREATE TABLE closed (uid int PRIMARY KEY);
INSERT INTO closed VALUES (1);
--> INSERT 0 1
GRANT SELECT, UPDATE ON open TO readers;
GRANT INSERT ON open TO "Ann Lee" WITH GRANT OPTION;
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO readers;

SELECT rolname, rolsuper, rolcanlogin, rolconnlimit, rolvaliduntil, rolpassword, rolconfig FROM pg_roles WHERE oid >= 16384;
--> rolname name | rolsuper bool | rolcanlogin bool | rolconnlimit int4 | rolvaliduntil timestamptz | rolpassword text | rolconfig text[]
--> Ann Lee | f | t | 3 | 2100-01-01 00:00:00+00 | ******** | {statement_timeout=5s}
--> readers | f | f | -1 | NULL | ******** | NULL

SELECT roleid::regrole, member::regrole, admin_option FROM pg_auth_members WHERE member >= 16384;
--> roleid oid:4096 | member oid:4096 | admin_option bool
--> readers | "\"Ann Lee\"" | f

SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relname IN ('open', 'closed');
--> relname name | relowner oid:4096 | relacl aclitem[]
--> closed | postgres | NULL
--> open | postgres | {postgres=arwdDxt/postgres,readers=rw/postgres,"\"Ann Lee\"=a*/postgres"}

SELECT grantee::regrole, privilege_type, is_grantable FROM pg_class, aclexplode(relacl) WHERE relname = 'open' AND grantee <> 10;
--> grantee oid:4096 | privilege_type text | is_grantable bool
--> "\"Ann Lee\"" | INSERT | t
--> readers | SELECT | f
--> readers | UPDATE | f

SELECT defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl FROM pg_default_acl;
--> defaclrole oid:4096 | defaclnamespace oid:4089 | defaclobjtype char | defaclacl aclitem[]
--> postgres | shop | r | {readers=r/postgres}

SELECT has_table_privilege('readers', 'open', 'insert, update'), has_table_privilege('readers', 'open', 'delete'),
  has_table_privilege('Ann Lee', 'open'::regclass, 'insert with grant option'), has_table_privilege('public', 'open', 'select'),
  has_table_privilege(0, 'select'), has_column_privilege('readers', 'open', 'uid', 'select'), has_schema_privilege('readers', 'shop', 'usage'),
  has_database_privilege('readers', 'postgres', 'temp'), pg_has_role('Ann Lee', 'readers', 'usage'), pg_has_role('readers', 'Ann Lee', 'member');
--> has_table_privilege bool | has_table_privilege bool | has_table_privilege bool | has_table_privilege bool | has_table_privilege bool | has_column_privilege bool | has_schema_privilege bool | has_database_privilege bool | pg_has_role bool | pg_has_role bool
--> t | f | t | f | NULL | t | f | t | t | f

SELECT has_table_privilege('open', 'usage');
--> ERROR 22023: unrecognized privilege type: "usage"

SELECT has_table_privilege('absent', 'open', 'select');
--> ERROR 42704: role "absent" does not exist

SELECT has_column_privilege('open', 'absent', 'select');
--> ERROR 42703: column "absent" of relation "open" does not exist

SET ROLE "Ann Lee";
SELECT table_name FROM information_schema.tables WHERE table_schema = 'public';
--> table_name name
--> open

SELECT schema_name FROM information_schema.schemata WHERE schema_name IN ('public', 'shop');
--> schema_name name
--> public

SELECT grantee, privilege_type, is_grantable, with_hierarchy FROM information_schema.table_privileges WHERE table_schema = 'public';
--> grantee name | privilege_type varchar | is_grantable varchar(3) | with_hierarchy varchar(3)
--> Ann Lee | INSERT | YES | NO
--> readers | SELECT | NO | YES
--> readers | UPDATE | NO | NO

SELECT usename, query, state FROM pg_stat_activity WHERE pid = pg_backend_pid();
--> usename name | query text | state text
--> postgres | <insufficient privilege> | NULL

SELECT pg_cancel_backend(pg_backend_pid());
--> ERROR 42501: must be a superuser to cancel superuser query

-- @pgvenn
SELECT reltuples, relpages, pg_relation_size(oid), pg_database_size('postgres') FROM pg_class WHERE relname = 'closed';
--> reltuples float4 | relpages int4 | pg_relation_size int8 | pg_database_size int8
--> -1 | 0 | NULL | NULL

RESET ROLE;
DROP OWNED BY readers, "Ann Lee";
DROP ROLE readers, "Ann Lee";

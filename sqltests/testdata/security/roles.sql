-- Roles belong to the server, so the script drops those that it makes.
CREATE ROLE staff;
CREATE USER ann IN ROLE staff PASSWORD 'secret' CONNECTION LIMIT 5 VALID UNTIL '2100-01-01';
--> CREATE ROLE
CREATE ROLE bob NOINHERIT;
CREATE ROLE hr CREATEROLE;
CREATE ROLE leads ROLE ann ADMIN bob;
CREATE ROLE staff;
--> ERROR 42710: role "staff" already exists
CREATE ROLE pg_mine;
--> ERROR 42939: role name "pg_mine" is reserved
CREATE ROLE x LOGIN NOLOGIN;
--> ERROR 42601: conflicting or redundant options
CREATE ROLE x CONNECTION LIMIT -2;
--> ERROR 22023: invalid connection limit: -2
CREATE ROLE x VALID UNTIL 'soon';
--> ERROR 22007: invalid input syntax for type timestamp with time zone: "soon"
CREATE ROLE x IN ROLE nobody;
--> ERROR 42704: role "nobody" does not exist
CREATE ROLE x IN ROLE staff ROLE staff;
--> ERROR 0LP01: role "x" is a member of role "staff"
GRANT staff TO bob;
--> GRANT ROLE
GRANT staff TO bob;
--> GRANT ROLE
GRANT ann TO staff;
--> ERROR 0LP01: role "ann" is a member of role "staff"
GRANT staff TO staff;
--> ERROR 0LP01: role "staff" is a member of role "staff"
GRANT staff TO PUBLIC;
--> ERROR 42704: role "public" does not exist
CREATE TABLE notes (uid int);
GRANT SELECT ON notes TO staff;

-- A member has a role's privileges at once, or with NOINHERIT after SET ROLE.
SET SESSION AUTHORIZATION ann;
SELECT current_user, session_user, current_setting('is_superuser'), count(*) FROM notes;
--> current_user name | session_user name | current_setting text | count int8
--> ann | ann | off | 0
SET ROLE hr;
--> ERROR 42501: permission denied to set role "hr"
SELECT set_config('role', 'postgres', false);
--> ERROR 42501: permission denied to set role "postgres"
SET ROLE nobody;
--> ERROR 22023: role "nobody" does not exist
SET is_superuser = on;
--> ERROR 55P02: parameter "is_superuser" cannot be changed
CREATE ROLE x;
--> ERROR 42501: permission denied to create role
ALTER ROLE ann CREATEDB;
--> ERROR 42501: permission denied
ALTER ROLE ann PASSWORD 'another';
ALTER ROLE ann SET statement_timeout = '5s';
ALTER ROLE ann SET statement_timeout = 'soon';
--> ERROR 22023: invalid value for parameter "statement_timeout": "soon"
ALTER ROLE bob PASSWORD 'another';
--> ERROR 42501: permission denied
ALTER ROLE bob SET statement_timeout = '5s';
--> ERROR 42501: permission denied
ALTER ROLE bob RENAME TO robert;
--> ERROR 42501: permission denied to rename role
GRANT leads TO hr;
--> ERROR 42501: must have admin option on role "leads"
DROP ROLE bob;
--> ERROR 42501: permission denied to drop role
CREATE DATABASE mine;
--> ERROR 42501: permission denied to create database
DROP DATABASE postgres;
--> ERROR 42501: must be owner of database postgres
CHECKPOINT;
--> ERROR 42501: must be superuser or have privileges of pg_checkpoint to do CHECKPOINT
SELECT rolname FROM pg_authid;
--> ERROR 42501: permission denied for table pg_authid
SET SESSION AUTHORIZATION bob;
SELECT * FROM notes;
--> ERROR 42501: permission denied for table notes
SET ROLE staff;
SELECT current_user, session_user, current_setting('role'), count(*) FROM notes;
--> current_user name | session_user name | current_setting text | count int8
--> staff | bob | staff | 0
RESET ALL;
SELECT current_user;
--> current_user name
--> staff
RESET ROLE;
GRANT leads TO hr;
--> GRANT ROLE
REVOKE leads FROM hr;
--> REVOKE ROLE
RESET SESSION AUTHORIZATION;
REVOKE ADMIN OPTION FOR leads FROM bob;
--> REVOKE ROLE

-- CREATEROLE stops short of superusers.
SET ROLE hr;
CREATE ROLE x LOGIN;
ALTER ROLE x RENAME TO y;
GRANT staff TO y;
--> GRANT ROLE
CREATE ROLE x SUPERUSER;
--> ERROR 42501: must be superuser to create superusers
ALTER ROLE y SUPERUSER;
--> ERROR 42501: must be superuser to alter superuser roles or change superuser attribute
ALTER ROLE postgres PASSWORD 'mine';
--> ERROR 42501: must be superuser to alter superuser roles or change superuser attribute
GRANT postgres TO hr;
--> ERROR 42501: must be superuser to alter superusers
CREATE ROLE x IN ROLE postgres;
--> ERROR 42501: must be superuser to alter superusers
DROP ROLE hr;
--> ERROR 55006: current user cannot be dropped
DROP ROLE y;
DISCARD ALL;

-- Roles and SET ROLE roll back.
BEGIN;
CREATE ROLE fleeting;
SET ROLE fleeting;
SELECT current_user;
--> current_user name
--> fleeting
ROLLBACK;
SELECT current_user, current_setting('is_superuser');
--> current_user name | current_setting text
--> postgres | on
DROP ROLE fleeting;
--> ERROR 42704: role "fleeting" does not exist
DROP ROLE IF EXISTS fleeting;
BEGIN;
SET LOCAL ROLE ann;
COMMIT;
SELECT current_user;
--> current_user name
--> postgres

CREATE DATABASE theirs OWNER ann;
DROP ROLE ann;
--> ERROR 2BP01: role "ann" cannot be dropped because some objects depend on it
ALTER DATABASE theirs OWNER TO bob;
SET ROLE ann;
DROP DATABASE theirs;
--> ERROR 42501: must be owner of database theirs
SET ROLE bob;
DROP DATABASE theirs;
RESET ROLE;
DROP ROLE staff;
--> ERROR 2BP01: role "staff" cannot be dropped because some objects depend on it
DROP OWNED BY staff;
DROP ROLE staff, ann, bob, hr, leads;

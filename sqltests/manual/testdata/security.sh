mkdir -p /etc/pgvenn
echo secret >/etc/pgvenn/password
echo '*:*:*:postgres:secret' >.pgpass
chmod 600 .pgpass
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout /etc/pgvenn/server.key -out /etc/pgvenn/server.crt
psql -h 127.0.0.1 -U postgres -c 'CREATE MATERIALIZED VIEW golfers AS SELECT 1 AS uid'

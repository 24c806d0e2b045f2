package oracle

import (
	"context"
	"errors"
	"fmt"
	"os"

	"pgvenn/sqltests/internal/client"
	"pgvenn/sqltests/internal/generate"
	"pgvenn/sqltests/internal/server"
)

// PostgreSQL has slow plans for a few generated queries, which are skipped. pgvenn gets long enough that a
// timeout is a fault.
const (
	postgresSetup = "SET statement_timeout = '400ms'"
	pgvennSetup   = "SET statement_timeout = '30s'; SET pgvenn.bitmap_rewrite = "
)

// rig is a worker's own database in PostgreSQL, and its own pgvenn, so that a crash has one suspect.
type rig struct {
	binary, dataDir   string
	pgvenn            *server.Server
	postgres, on, off *client.Conn
}

func newRig(ctx context.Context, config Config, database string) (*rig, error) {
	admin, err := client.Connect(ctx, config.Postgres.URL("postgres"))
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	if err := recreateDatabase(ctx, admin, database); err != nil {
		return nil, err
	}
	r := &rig{binary: config.Binary}
	r.postgres, err = client.Connect(ctx, config.Postgres.URL(database))
	return r, err
}

func recreateDatabase(ctx context.Context, admin *client.Conn, name string) error {
	if err := admin.Exec(ctx, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
		return err
	}
	return admin.Exec(ctx, "CREATE DATABASE "+name)
}

func (r *rig) close() error {
	r.postgres.Close()
	return r.stopPgvenn()
}

func (r *rig) stopPgvenn() error {
	if r.pgvenn == nil {
		return nil
	}
	for _, conn := range []*client.Conn{r.on, r.off} {
		if conn != nil {
			conn.Close()
		}
	}
	err := errors.Join(r.pgvenn.Stop(), os.RemoveAll(r.dataDir))
	r.pgvenn, r.on, r.off = nil, nil, nil
	return err
}

// startPgvenn starts from an empty directory, as a failure's script will.
func (r *rig) startPgvenn(ctx context.Context) (err error) {
	if r.dataDir, err = os.MkdirTemp("", "pgvenn-oracle-data-"); err != nil {
		return err
	}
	if r.pgvenn, err = server.StartChild(r.binary, r.dataDir); err != nil {
		return err
	}
	if r.on, err = r.connect(ctx, "on"); err != nil {
		return err
	}
	r.off, err = r.connect(ctx, "off")
	return err
}

func (r *rig) connect(ctx context.Context, rewrite string) (*client.Conn, error) {
	conn, err := client.Connect(ctx, r.pgvenn.URL("postgres"))
	if err != nil {
		return nil, err
	}
	return conn, conn.Exec(ctx, pgvennSetup+rewrite)
}

// load gives both servers these tables and no others.
func (r *rig) load(ctx context.Context, tables []generate.Table) error {
	if err := r.postgres.Exec(ctx, "RESET statement_timeout; DROP SCHEMA public CASCADE; CREATE SCHEMA public"); err != nil {
		return err
	}
	analyze := ""
	for _, table := range tables {
		if table.View == "" {
			analyze += "ANALYZE " + table.Name + "; "
		}
	}
	if err := fill(ctx, r.postgres, tables); err != nil {
		return fmt.Errorf("PostgreSQL: %w", err)
	}
	if err := errors.Join(r.postgres.Exec(ctx, analyze+postgresSetup), r.stopPgvenn()); err != nil {
		return err
	}
	if err := r.startPgvenn(ctx); err != nil {
		return err
	}
	return fill(ctx, r.on, tables)
}

func fill(ctx context.Context, conn *client.Conn, tables []generate.Table) error {
	for _, table := range tables {
		for _, statement := range table.Statements() {
			results, err := conn.Run(ctx, statement.SQL, statement.CopyData)
			if err == nil && results[0].Err != nil {
				err = results[0].Err
			}
			if err != nil {
				return fmt.Errorf("%w, in %.300s", err, statement.SQL)
			}
		}
	}
	return nil
}

package load

import (
	"context"
	"fmt"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"

	"pgvenn/internal/cluster"
	"pgvenn/internal/sqlfn"
)

// marker is a table that a load commits with its rows on each shard, and drops once it has committed on all.
// Both go in the shards' order, so a load is on every shard if the last has its marker, and otherwise on just
// those that have. That is what lets a rerun add no row twice, even to a table with no primary key.
type marker struct {
	name string
	// digest is that of the load which has left its marker, if found is set.
	digest digest
	found  bool
	// added holds the number of rows that it gave each shard that has the marker.
	added map[*cluster.Shard]int64
}

// digest tells loads apart by their rows, in whatever order a source gives them.
type digest uint64

func (d *digest) add(data []byte) { *d += digest(xxhash.Sum64(data)) }

// findMarker waits for any other load of the table, whose last commit may still be under way if it was killed.
func (l *loader) findMarker(ctx context.Context, table pgx.Identifier) (*marker, error) {
	hash := xxhash.Sum64String(table[len(table)-1])
	if err := l.shards.Exec(ctx, fmt.Sprintf("SELECT pg_advisory_lock(%d)", hash>>1)); err != nil {
		return nil, err
	}
	var given *string
	if len(table) > 1 {
		given = &table[0]
	}
	var schema string
	if err := l.shards[0].Conn.QueryRow(ctx, `SELECT coalesce(min(nspname::text), $2, current_schema()::text, 'public')
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1)`, table.Sanitize(), given).Scan(&schema); err != nil {
		return nil, l.shards[0].Blame(err)
	}
	m := &marker{name: fmt.Sprintf("%s.%s%016x", sqlfn.QuoteIdentifier(schema), cluster.LoadMarkerPrefix, hash), added: map[*cluster.Shard]int64{}}
	return m, l.shards.Each(func(s *cluster.Shard) error { return m.read(ctx, s) })
}

func (m *marker) read(ctx context.Context, s *cluster.Shard) error {
	if exists, err := relationExists(ctx, s.Conn, m.name); err != nil || !exists {
		return err
	}
	var stored, added int64
	if err := s.Conn.QueryRow(ctx, "SELECT digest, added FROM "+m.name).Scan(&stored, &added); err != nil {
		return err
	}
	if !m.found {
		m.found, m.digest = true, digest(stored)
	}
	if m.digest == digest(stored) { // Any other is that of an older load, which a later one was to replace.
		m.added[s] = added
	}
	return nil
}

func relationExists(ctx context.Context, conn *pgx.Conn, name string) (exists bool, err error) {
	err = conn.QueryRow(ctx, "SELECT to_regclass($1) IS NOT NULL", name).Scan(&exists)
	return exists, err
}

// missing returns the shards that the marker's load has not reached.
func (m *marker) missing(shards cluster.Shards) cluster.Shards {
	reached := len(shards)
	for ; reached > 0; reached-- {
		if _, has := m.added[shards[reached-1]]; has {
			break
		}
	}
	return shards[reached:]
}

// checkRowsStay fails if a table has been emptied since, for then a rerun that passed over the shard would lose rows.
func (m *marker) checkRowsStay(ctx context.Context, s *cluster.Shard, table pgx.Identifier) error {
	var rows int64
	if err := s.Conn.QueryRow(ctx, "SELECT count(*) FROM "+table.Sanitize()).Scan(&rows); err != nil {
		return err
	}
	if rows < m.added[s] {
		return fmt.Errorf("an unfinished load gave it %d of these rows, but the table now has %d: %s", m.added[s], rows, m.waysOut())
	}
	return nil
}

func (m *marker) waysOut() string {
	return "load with --replace, or give that load up with " + m.dropSQL() + " on every shard"
}

func (m *marker) dropSQL() string { return "DROP TABLE IF EXISTS " + m.name }

func (m *marker) createSQL(table pgx.Identifier, d digest, added int64) string {
	return fmt.Sprintf("%s; CREATE TABLE %s WITH (user_key = '') AS SELECT %s::text AS table_name, '%d'::bigint AS digest, %d::bigint AS added, now() AS loaded_at",
		m.dropSQL(), m.name, sqlfn.QuoteLiteral(table[len(table)-1]), int64(d), added)
}

package load

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"pgvenn/storage/catalog"
)

// ownership says which of a topic's records are for the stream's server. Its zero value keeps them all.
type ownership struct {
	shard catalog.Shard
	// key is the named user key, if the table is split over shards.
	key *column
}

func (s *stream) findOwnership(ctx context.Context, schema, name string) error {
	if knows, err := relationExists(ctx, s.conn, "pgvenn.shard"); err != nil || !knows {
		return err
	}
	var key string
	err := s.conn.QueryRow(ctx, `SELECT number, count, coalesce((SELECT column_name::text FROM pgvenn.user_keys
		WHERE schema_name = $1 AND name = $2 AND NOT guessed), '') FROM pgvenn.shard WHERE count > 1`, schema, name).Scan(&s.own.shard.Number, &s.own.shard.Count, &key)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil || key == "" {
		return err
	}
	s.own.key = s.table.columns[slices.IndexFunc(s.table.columns, func(c *column) bool { return c.name == key })]
	if s.table.key != nil && !slices.Contains(s.table.key, s.own.key) {
		return fmt.Errorf("the primary key of %s must include its user key %s: a record could not replace a row on another shard", s.Table, key)
	}
	fmt.Fprintf(s.Notes, "%s keeps the records of its own users\n", s.own.shard)
	return nil
}

// keepsParsed reports whether the record that has just been read is for this server.
func (s *stream) keepsParsed() bool {
	key := s.own.key
	if key == nil {
		return true
	}
	class, _ := catalog.ClassOf(key.typ)
	return catalog.ShardOf(class, s.parsed[slices.Index(s.table.columns, key)], s.own.shard.Count) == s.own.shard.Number
}

package load

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/twmb/franz-go/pkg/kgo"

	"pgvenn/internal/load/internal/records"
	"pgvenn/internal/load/internal/spelling"
	"pgvenn/internal/sqltype"
)

// stream applies a topic's records to a table, each exactly once.
type stream struct {
	*loader
	topic                      string
	offsetsTable, rejectsTable string
	// offsets holds the next offset of each partition, as it is stored.
	offsets map[int32]int64
	objects *records.Objects
	readers []*spelling.Reader
	own     ownership
	// parsed holds the values of the record that is being read, by the table's columns.
	parsed []sqltype.Value
}

func (l *loader) newStream(ctx context.Context, topic string) (*stream, error) {
	const maxNameBytes = 63
	var schema, name string
	if err := l.conn.QueryRow(ctx, "SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1)",
		l.table.name.Sanitize()).Scan(&schema, &name); err != nil {
		return nil, err
	}
	if len(name+"_offsets") > maxNameBytes {
		return nil, fmt.Errorf("the name %s is too long to have _offsets added", name)
	}
	s := &stream{
		loader: l, topic: topic, offsets: map[int32]int64{}, parsed: make([]sqltype.Value, len(l.table.columns)),
		offsetsTable: pgx.Identifier{schema, name + "_offsets"}.Sanitize(), rejectsTable: pgx.Identifier{schema, name + "_rejects"}.Sanitize(),
	}
	if err := s.findOwnership(ctx, schema, name); err != nil {
		return nil, err
	}
	names := l.table.names()
	for _, ignored := range l.Ignore {
		names = append(names, records.Name(ignored))
	}
	s.objects = records.NewObjects(names)
	for _, c := range l.table.columns {
		s.readers = append(s.readers, l.newReader(c))
	}
	if _, err := l.conn.Exec(ctx, fmt.Sprintf(`
		CREATE TABLE IF NOT EXISTS %s (topic text, partition int, next_offset bigint NOT NULL, PRIMARY KEY (topic, partition));
		CREATE TABLE IF NOT EXISTS %s (topic text, partition int, "offset" bigint, key bytea, value bytea, reason text, rejected_at timestamptz DEFAULT now())`,
		s.offsetsTable, s.rejectsTable)); err != nil {
		return nil, err
	}
	// The lock waits for the last commit of a loader that has just been killed.
	rows, _ := l.conn.Query(ctx, "SELECT partition, next_offset FROM "+s.offsetsTable+" WHERE topic = $1 FOR UPDATE", topic)
	var partition int32
	var next int64
	_, err := pgx.ForEachRow(rows, []any{&partition, &next}, func() error {
		s.offsets[partition] = next
		return nil
	})
	return s, err
}

type rejection struct {
	record *kgo.Record
	reason error
}

// batch is what some records come to, with the offset after them in each partition.
type batch struct {
	changes  []*change
	rejected []rejection
	next     map[int32]int64
}

func (s *stream) read(records []*kgo.Record) *batch {
	b := &batch{next: map[int32]int64{}}
	var types []sqltype.Type
	for _, column := range s.table.key {
		types = append(types, column.typ)
	}
	keys := sqltype.NewBatch(types).Columns
	for _, record := range records {
		if b.next[record.Partition] = record.Offset + 1; record.Attrs.IsControl() {
			continue
		}
		switch c, err := s.changeOf(record); {
		case err == nil && s.keepsParsed():
			b.changes = append(b.changes, c)
			for i, column := range s.table.key {
				keys[i].Append(s.parsed[slices.Index(s.table.columns, column)])
			}
		case err != nil && s.own.shard.Number == 0: // Every shard finds the same fault, and one keeps it.
			b.rejected = append(b.rejected, rejection{record, err})
		}
	}
	numberKeys(b.changes, types, keys)
	return b
}

// commit stores all of a batch in one transaction.
func (s *stream) commit(ctx context.Context, b *batch) error {
	err := pgx.BeginFunc(ctx, s.conn, func(tx pgx.Tx) error {
		if err := s.advance(ctx, tx, b.next); err != nil {
			return err
		}
		if err := s.applyGood(ctx, tx, b.changes, &b.rejected); err != nil {
			return err
		}
		return s.reject(ctx, tx, b.rejected)
	})
	if err == nil {
		maps.Copy(s.offsets, b.next)
	}
	return err
}

// advance moves the offsets only from where this loader has left them, so that two loaders cannot both commit.
func (s *stream) advance(ctx context.Context, tx pgx.Tx, next map[int32]int64) error {
	partitions := slices.Sorted(maps.Keys(next))
	from, to := make([]int64, len(partitions)), make([]int64, len(partitions))
	for i, partition := range partitions {
		from[i], to[i] = s.offsets[partition], next[partition]
	}
	moved, err := tx.Exec(ctx, `INSERT INTO `+s.offsetsTable+` AS stored SELECT $1, * FROM unnest($2::int[], $3::bigint[])
		ON CONFLICT (topic, partition) DO UPDATE SET next_offset = excluded.next_offset
		WHERE stored.next_offset = ($4::bigint[])[array_position($2::int[], stored.partition)]`, s.topic, partitions, to, from)
	if err == nil && moved.RowsAffected() != int64(len(partitions)) {
		return errors.New("another loader is following it into the same table")
	}
	return err
}

// applyGood finds the records that the server refuses by halving, and applies the others.
func (s *stream) applyGood(ctx context.Context, tx pgx.Tx, changes []*change, rejected *[]rejection) error {
	err := pgx.BeginFunc(ctx, tx, func(savepoint pgx.Tx) error { return s.apply(ctx, savepoint, changes) })
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok || !pgerrcode.IsDataException(refusal.Code) && !pgerrcode.IsIntegrityConstraintViolation(refusal.Code):
		return err
	case len(changes) == 1:
		*rejected = append(*rejected, rejection{changes[0].record, explained(refusal)})
		return nil
	}
	if err := s.applyGood(ctx, tx, changes[:len(changes)/2], rejected); err != nil {
		return err
	}
	return s.applyGood(ctx, tx, changes[len(changes)/2:], rejected)
}

func (s *stream) reject(ctx context.Context, tx pgx.Tx, rejected []rejection) error {
	if len(rejected) == 0 {
		return nil
	}
	var partitions []int32
	var offsets []int64
	var keys, values [][]byte
	var reasons []string
	for _, r := range rejected {
		partitions, offsets = append(partitions, r.record.Partition), append(offsets, r.record.Offset)
		keys, values = append(keys, r.record.Key), append(values, r.record.Value)
		reasons = append(reasons, strings.ToValidUTF8(strings.ReplaceAll(r.reason.Error(), "\x00", "?"), "?"))
	}
	_, err := tx.Exec(ctx, "INSERT INTO "+s.rejectsTable+" SELECT $1, * FROM unnest($2::int[], $3::bigint[], $4::bytea[], $5::bytea[], $6::text[])",
		s.topic, partitions, offsets, keys, values, reasons)
	fmt.Fprintf(s.Notes, "%d records go to %s, the first because: %s\n", len(rejected), s.rejectsTable, reasons[0])
	return err
}

package kafka

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"
)

// maxRejectsInARow is how many records may be rejected with none accepted between them.
// Past that the fault is not the records': the topic has a form that cannot be read, or does not fit the table.
const maxRejectsInARow = 100

// rejects is the table of the records that could not be applied.
type rejects struct {
	table, topic string
	notes        io.Writer
	unlimited    bool
	// keepsUnreadable is set on one shard alone, since each of them finds the same fault in a record that cannot be read.
	keepsUnreadable bool

	// pending holds the rejections of the current batch.
	pending []rejection
	// inARow counts the rejections since a record was accepted, and latest is the last of them.
	inARow      int
	latest      rejection
	hasAccepted bool
}

type rejection struct {
	record *kgo.Record
	reason error
}

// createTable makes a table that erasure knows by its columns key, value and rejected_at.
func (r *rejects) createTable(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `CREATE TABLE IF NOT EXISTS `+r.table+
		` (topic text, partition int, "offset" bigint, key bytea, value bytea, reason text, rejected_at timestamptz DEFAULT now())`)
	return err
}

// accept notes a record that was applied. A tombstone proves nothing of the topic's form, since it has no value.
func (r *rejects) accept(record *kgo.Record) {
	if record.Value != nil {
		r.inARow = 0
		r.hasAccepted = true
	}
}

// reject notes a record that was not applied, and fails if it is one too many.
func (r *rejects) reject(e entry, reason error) error {
	r.latest = rejection{e.record, reason}
	if e.fault == nil || r.keepsUnreadable {
		r.pending = append(r.pending, r.latest)
	}
	r.inARow++
	if r.inARow > maxRejectsInARow && !r.unlimited {
		return r.unreadable(fmt.Sprintf("more than %d records in a row cannot be loaded", maxRejectsInARow))
	}
	return nil
}

func (r *rejects) unreadable(what string) error {
	record := r.latest.record
	return fmt.Errorf("%s: partition %d, offset %d: %w (--allow-rejects would send them all to %s)", what, record.Partition, record.Offset, r.latest.reason, r.table)
}

// flush stores the batch's rejections. It fails if the topic has had nothing else so far.
func (r *rejects) flush(ctx context.Context, tx pgx.Tx) error {
	if r.inARow > 0 && !r.hasAccepted && !r.unlimited {
		return r.unreadable("none of the topic's first records can be loaded")
	}
	if len(r.pending) == 0 {
		return nil
	}
	var partitions []int32
	var offsets []int64
	var keys, values [][]byte
	var reasons []string
	for _, rejected := range r.pending {
		partitions = append(partitions, rejected.record.Partition)
		offsets = append(offsets, rejected.record.Offset)
		keys = append(keys, rejected.record.Key)
		values = append(values, rejected.record.Value)
		reasons = append(reasons, strings.ToValidUTF8(strings.ReplaceAll(rejected.reason.Error(), "\x00", "?"), "?"))
	}
	r.pending = nil
	_, err := tx.Exec(ctx, "INSERT INTO "+r.table+" SELECT $1, * FROM unnest($2::int[], $3::bigint[], $4::bytea[], $5::bytea[], $6::text[])",
		r.topic, partitions, offsets, keys, values, reasons)
	fmt.Fprintf(r.notes, "%d records go to %s, the first because: %s\n", len(reasons), r.table, reasons[0])
	return err
}

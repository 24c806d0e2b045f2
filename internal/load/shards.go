package load

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"pgvenn/internal/cluster"
)

// connectShards leaves the loader on the last shard. That one commits last, so a rerun finds there what the first run did.
func (l *loader) connectShards(ctx context.Context) (err error) {
	name, err := parseName(l.Table)
	if err != nil {
		return err
	}
	if l.shards, err = cluster.Connect(ctx, l.Shards); err != nil {
		return err
	}
	l.conn = l.shards[len(l.shards)-1].Conn
	l.cleanups = append(l.cleanups, func() error {
		_ = l.shards.Close(ctx) // To fail a load that has committed would invite a rerun.
		return nil
	})
	if !l.followsTopic() {
		if l.marker, err = l.findMarker(ctx, name); err != nil || l.marker.found { // It may have made the table on some shards.
			return err
		}
	}
	_, err = l.shards.Table(ctx, name)
	return err
}

// followOnShards follows a topic once for each shard, which keeps its own users and its own offsets.
func (l *loader) followOnShards(ctx context.Context) error {
	if err := l.shards.Place(ctx, l.Notes); err != nil {
		return err
	}
	all, ctx := errgroup.WithContext(ctx)
	for _, s := range l.shards {
		own := *l
		own.conn = s.Conn
		all.Go(func() error { return s.Blame(own.follow(ctx)) })
	}
	return all.Wait()
}

// spread is a load of rows into shards.
type spread struct {
	*loader
	// targets are the shards that lack the rows, and added counts what each shard gets, by its number.
	targets cluster.Shards
	added   []int64
	key     string
}

// storeOnShards commits nowhere until every shard has taken its rows, so only a failed commit leaves it half done.
func (l *loader) storeOnShards(ctx context.Context, prepare string, feeds []*feed) (err error) {
	s := &spread{loader: l, targets: l.shards, added: make([]int64, len(l.shards))}
	resumes := false
	if l.marker.found && !l.Replace {
		if resumes, err = s.resume(ctx, feeds); err != nil {
			return err
		}
	}
	if err := s.begin(ctx, prepare); err != nil {
		return err
	}
	sent, err := s.eachBatch(feeds, func(alike []*feed, d *digest) error { return s.copy(ctx, alike, d) })
	if err != nil {
		return err
	}
	if resumes && sent != l.marker.digest {
		return errors.New("the sources changed while they were read")
	}
	if err := s.targets.Each(func(shard *cluster.Shard) error {
		_, err := shard.Conn.Exec(ctx, l.marker.createSQL(l.table.name, sent, s.added[shard.Number]))
		return err
	}); err != nil {
		return err
	}
	return s.commit(context.WithoutCancel(ctx))
}

// resume reports whether the feeds are those of the load that has left its marker, and then narrows the targets.
func (s *spread) resume(ctx context.Context, feeds []*feed) (bool, error) {
	read, err := s.eachBatch(feeds, func(alike []*feed, d *digest) error {
		return sendAll(ctx, alike, &rowSplitter{take: func(row []byte) error {
			d.add(row)
			return nil
		}})
	})
	missing := s.marker.missing(s.shards)
	switch {
	case err != nil:
		return false, err
	case read != s.marker.digest && len(missing) == 0:
		return false, nil
	case read != s.marker.digest:
		return false, fmt.Errorf("an earlier load of other rows into %s has not reached %s: run it again first, or %s", s.Table, missing[0], s.marker.waysOut())
	}
	s.targets = missing
	return true, s.shards[:len(s.shards)-len(missing)].Each(func(shard *cluster.Shard) error {
		fmt.Fprintf(s.Notes, "%s has its rows from an earlier run\n", shard)
		return s.marker.checkRowsStay(ctx, shard, s.table.name)
	})
}

// eachBatch makes a pass over the feeds, and returns the digest of what it does to the table.
func (s *spread) eachBatch(feeds []*feed, send func(alike []*feed, d *digest) error) (d digest, err error) {
	for _, f := range feeds {
		f.rows = 0
	}
	for alike := range batches(feeds) {
		d.add(fmt.Append(nil, s.Replace, columnList(alike[0].filled())))
		if err := send(alike, &d); err != nil {
			return 0, err
		}
	}
	return d, nil
}

// begin readies the table on each target, and finds its key.
func (s *spread) begin(ctx context.Context, prepare string) error {
	if err := s.shards.Place(ctx, s.Notes); err != nil {
		return err
	}
	if err := s.targets.Each(func(shard *cluster.Shard) error {
		exists, err := relationExists(ctx, shard.Conn, s.table.name.Sanitize())
		if err != nil {
			return err
		}
		own := prepare
		if exists {
			own = s.emptyingSQL()
		}
		_, err = shard.Conn.Exec(ctx, "BEGIN; "+own)
		return err
	}); err != nil {
		return err
	}
	table, err := s.shards.Table(ctx, s.table.name)
	if table == nil {
		return cmp.Or(err, fmt.Errorf("%s has been dropped", s.Table))
	}
	if s.key = table.Key; s.key == "" {
		fmt.Fprintf(s.Notes, "%s has no named user key, so every shard gets every row\n", s.Table)
	}
	return nil
}

// copy reads sources that fill the same columns once, and sends their rows to all the targets side by side.
func (s *spread) copy(ctx context.Context, feeds []*feed, d *digest) error {
	r, err := s.newRouter(s.key, feeds[0])
	if err != nil {
		return err
	}
	copies, outs := make([]*copying, len(s.targets)), slices.Repeat([]io.Writer{io.Discard}, len(s.shards))
	buffers := make([]*bufio.Writer, len(s.targets))
	for i, shard := range s.targets {
		copies[i] = s.startCopy(ctx, shard.Conn, feeds[0].filled())
		buffers[i] = bufio.NewWriterSize(copies[i], sendBytes)
		outs[shard.Number] = buffers[i]
	}
	sendErr := sendAll(ctx, feeds, &rowSplitter{take: func(row []byte) (err error) {
		d.add(row)
		from, to := 0, len(outs)
		if shard := r.shardOf(row); shard != everyShard {
			from, to = shard, shard+1
		}
		for ; from < to && err == nil; from++ {
			s.added[from]++
			_, err = outs[from].Write(row)
		}
		return err
	}})
	for i, buffer := range buffers {
		if sendErr == nil {
			sendErr = buffer.Flush()
		}
		copies[i].CloseWithError(sendErr)
	}
	culprit, failure := s.awaitCopies(copies)
	if failure == nil || sendErr != nil && !errors.Is(sendErr, errServerStopped) {
		return sendErr
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](failure); ok {
		failure = locate(ctx, feeds, refusal, func(line int64) int64 { return r.rowInSources(ctx, feeds, culprit.Number, line) })
	}
	return culprit.Blame(failure)
}

// awaitCopies returns the first failure of a target, if it can one that was not just called off for another's.
func (s *spread) awaitCopies(copies []*copying) (culprit *cluster.Shard, failure error) {
	for i, c := range copies {
		err := <-c.ended
		if earlier, ok := errors.AsType[*pgconn.PgError](failure); err != nil && (failure == nil || ok && earlier.Code == pgerrcode.QueryCanceled) {
			culprit, failure = s.targets[i], err
		}
	}
	return culprit, failure
}

func (s *spread) commit(ctx context.Context) error {
	if err := s.targets.Exec(ctx, "COMMIT"); err != nil {
		return fmt.Errorf("%w\nThe shards before it have their rows. Run the same load again: it adds only what is missing", err)
	}
	// From here on a rerun might find no marker, so nothing may call for one.
	fmt.Fprintln(s.Notes, "every shard has committed")
	if err := s.shards.Exec(ctx, s.marker.dropSQL()); err != nil {
		fmt.Fprintf(s.Notes, "%s is left for the next load to drop: %v\n", s.marker.name, err)
	}
	return nil
}

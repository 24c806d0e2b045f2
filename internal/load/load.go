// Package load is the client behind `pgvenn load`. It reads files as people save them, a warehouse's tables and
// Kafka topics, and sends their rows to a server.
package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"

	"pgvenn/internal/cluster"
	"pgvenn/internal/load/internal/records"
	"pgvenn/internal/load/internal/spelling"
)

// The options on how text files are written.
type (
	// Dialect is how delimited files are laid out.
	Dialect = records.Dialect
	// Conventions is how values are spelt.
	Conventions = spelling.Conventions
)

// Options is a load. docs/loading.md describes the flags of the same names.
type Options struct {
	// URL is the connection string of the server.
	URL, Table string
	// Shards holds the URLs of all the shards, in the place of URL.
	Shards  []string
	Sources []string

	Replace, DryRun bool
	UserKey         string
	// Types overrides the guess at a new table's columns, and Ignore leaves some out.
	Types  map[string]string
	Ignore []string

	Encoding    string
	Dialect     Dialect
	Conventions Conventions
	// Query is what to read of a warehouse, and From the table to read if there is no query.
	Query, From string
	Kafka       KafkaOptions

	Input io.Reader
	// Output takes the results, Notes what else the user should know, and Progress a bar.
	Output, Notes, Progress io.Writer
}

// loader is a load under way.
type loader struct {
	Options
	conn  *pgx.Conn
	table *table
	meter meter
	// shards is nil for a load into one server, and so is marker.
	shards cluster.Shards
	marker *marker
	// cleanups run at the end.
	cleanups []func() error
}

// Run loads all the rows of the sources or none. If the source is a topic, it follows that until ctx ends.
func Run(ctx context.Context, options Options) (err error) {
	l := &loader{Options: options}
	l.Types = map[string]string{}
	for name, typeName := range options.Types {
		l.Types[records.Name(name)] = typeName
	}
	defer func() {
		l.meter.finish()
		for _, cleanup := range l.cleanups {
			err = errors.Join(err, cleanup())
		}
	}()
	if err := l.connect(ctx); err != nil {
		return err
	}
	if l.table, err = findTable(ctx, l.conn, l.Table); err != nil {
		return err
	}
	if l.followsTopic() {
		if err := l.checkTopic(); err != nil {
			return err
		} else if l.shards != nil {
			return l.followOnShards(ctx)
		}
		return l.follow(ctx)
	}
	sources, err := l.openSources(ctx)
	if err != nil {
		return err
	}
	return l.loadAll(ctx, sources)
}

func (l *loader) connect(ctx context.Context) (err error) {
	if len(l.Shards) > 0 {
		return l.connectShards(ctx)
	}
	if l.conn, err = pgx.Connect(ctx, l.URL); err == nil {
		l.cleanups = append(l.cleanups, func() error { return l.conn.Close(context.WithoutCancel(ctx)) })
	}
	return err
}

func (l *loader) followsTopic() bool { return slices.ContainsFunc(l.Sources, isTopic) }

func (l *loader) say(format string, args ...any) { fmt.Fprintf(l.Output, format+"\n", args...) }

func (l *loader) loadAll(ctx context.Context, sources []source) error {
	prepare, err := l.prepareTable(ctx, sources)
	if err != nil {
		return err
	}
	feeds := make([]*feed, len(sources))
	for i, s := range sources {
		if feeds[i], err = l.match(s); err != nil {
			return inSource(s, err)
		}
	}
	l.meter.start(l.Progress, "loading")
	switch {
	case l.DryRun:
		err = sendAll(ctx, feeds, io.Discard)
	case l.shards != nil:
		err = l.storeOnShards(ctx, prepare, feeds)
	default:
		err = l.store(ctx, prepare, feeds)
	}
	if l.meter.finish(); err != nil {
		return err
	}
	var rows int64
	for _, f := range feeds {
		rows += f.rows
	}
	if l.DryRun {
		l.say("read %s rows for %s, and changed nothing", humanize.Comma(rows), l.Table)
	} else {
		l.say("loaded %s rows into %s", humanize.Comma(rows), l.Table)
	}
	return nil
}

func (l *loader) store(ctx context.Context, prepare string, feeds []*feed) error {
	return pgx.BeginFunc(ctx, l.conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, prepare); err != nil {
			return err
		}
		for alike := range batches(feeds) {
			if err := l.copy(ctx, alike); err != nil {
				return err
			}
		}
		return nil
	})
}

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	topic, partitions = "tags", 4
	lagRounds         = 101
	patience          = 10 * time.Minute
)

func (b *bench) compareStream() error {
	want, err := b.duckDB(":memory:", fmt.Sprintf("CREATE TABLE t AS "+makeRows+"; COPY t TO 'rows.jsonl' (FORMAT json); %s", *streamed, digest))
	if err != nil {
		return err
	}
	file := filepath.Join(b.dir, "rows.jsonl")
	fromFile, err := b.timeLoad(want, b.loadCommand(file).Run)
	if err != nil {
		return err
	}
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(partitions, topic))
	if err != nil {
		return err
	}
	defer broker.Close()
	producer, err := kgo.NewClient(kgo.SeedBrokers(broker.ListenAddrs()...), kgo.DefaultProduceTopic(topic), kgo.ProducerLinger(0))
	if err != nil {
		return err
	}
	defer producer.Close()
	lines, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for line := range bytes.Lines(lines) {
		producer.Produce(b.ctx, kgo.SliceRecord(line), nil) // A record that is lost shows in the digest.
	}
	if err := producer.Flush(b.ctx); err != nil {
		return err
	}

	loader := b.loadCommand("kafka://" + broker.ListenAddrs()[0] + "/" + topic)
	fromTopic, err := b.timeLoad(want, func() error {
		if err := loader.Start(); err != nil {
			return err
		}
		return b.awaitRows(*streamed, 20*time.Millisecond)
	})
	if err == nil {
		fmt.Printf("\n%d records: %.1f s from JSON Lines, %.1f s from Kafka, at %.2f of the rate\n", *streamed, fromFile, fromTopic, fromFile/fromTopic)
		err = b.measureLag(producer)
	}
	if loader.Process == nil {
		return err
	}
	return errors.Join(err, loader.Process.Signal(syscall.SIGTERM), loader.Wait())
}

func (b *bench) awaitRows(want int, interval time.Duration) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(interval) {
		var got int
		if err := b.conn.QueryRow(b.ctx, "SELECT count(*) FROM t").Scan(&got); err != nil || got >= want {
			return err
		}
	}
	return errors.New("the records did not arrive")
}

func (b *bench) measureLag(producer *kgo.Client) error {
	lags := make([]time.Duration, lagRounds)
	for i := range lags {
		started := time.Now()
		if err := producer.ProduceSync(b.ctx, kgo.StringRecord(`{"uid": 1}`)).FirstErr(); err != nil {
			return err
		}
		if err := b.awaitRows(*streamed+i+1, time.Millisecond); err != nil {
			return err
		}
		lags[i] = time.Since(started)
	}
	slices.Sort(lags)
	fmt.Printf("from producing a record to querying it: median %v, worst %v\n", lags[lagRounds/2], lags[lagRounds-1])
	return nil
}

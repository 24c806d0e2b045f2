package load

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	"golang.org/x/sync/errgroup"
)

const (
	kafkaScheme = "kafka://"
	// batchRecords and batchBytes bound one transaction, whose values must fit in one message to the server.
	// The limit on a fetch does not see to that: it counts compressed bytes, from each broker.
	batchRecords = 50_000
	batchBytes   = 32 << 20
	// discoveryInterval is how often the loader looks for new partitions.
	discoveryInterval = 30 * time.Second
)

// KafkaOptions is how to reach the brokers.
type KafkaOptions struct {
	TLS bool
	// CA, Cert and Key are the paths of PEM files. Any of them turns TLS on.
	CA, Cert, Key string
	// Mechanism is "", "plain", "scram-sha-256" or "scram-sha-512".
	Mechanism, User, Password string
}

func isTopic(source string) bool { return strings.HasPrefix(source, kafkaScheme) }

func (o KafkaOptions) connect(brokers []string) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(brokers...), kgo.ClientID("pgvenn"), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		// The markers that end producers' transactions take offsets too, which have to be passed.
		kgo.KeepControlRecords(),
		// Records that were deleted before they were read are an error, and no reason to skip ahead.
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{}), kgo.FetchMaxBytes(16 << 20),
	}
	if o.TLS || o.CA+o.Cert+o.Key != "" {
		config, err := o.tlsConfig()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if o.Mechanism != "" {
		options = append(options, kgo.SASL(map[string]sasl.Mechanism{
			"plain":         plain.Auth{User: o.User, Pass: o.Password}.AsMechanism(),
			"scram-sha-256": scram.Auth{User: o.User, Pass: o.Password}.AsSha256Mechanism(),
			"scram-sha-512": scram.Auth{User: o.User, Pass: o.Password}.AsSha512Mechanism(),
		}[o.Mechanism]))
	}
	return kgo.NewClient(options...)
}

func (o KafkaOptions) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.CA != "" {
		certificates, err := os.ReadFile(o.CA)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s holds no certificate", o.CA)
		}
	}
	if o.Cert+o.Key != "" {
		pair, err := tls.LoadX509KeyPair(o.Cert, o.Key)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (l *loader) topic() (brokers, topic string) {
	brokers, topic, _ = strings.Cut(strings.TrimPrefix(l.Sources[0], kafkaScheme), "/")
	return brokers, topic
}

func (l *loader) checkTopic() error {
	switch brokers, topic := l.topic(); {
	case len(l.Sources) > 1 || l.Replace || l.DryRun:
		return errors.New("a topic must be the only source, and takes neither --replace nor --dry-run")
	case brokers == "" || topic == "":
		return fmt.Errorf("%s is not of the form kafka://HOST:PORT/TOPIC", l.Sources[0])
	case l.table.columns == nil:
		return fmt.Errorf("there is no table %s: create it first, with a primary key if records are to replace each other", l.Table)
	}
	return nil
}

// follow loads a topic until ctx ends.
func (l *loader) follow(ctx context.Context) error {
	brokers, topic := l.topic()
	client, err := l.Kafka.connect(strings.Split(brokers, ","))
	if err != nil {
		return err
	}
	defer client.Close()
	s, err := l.newStream(ctx, topic)
	for following := map[int32]bool{}; err == nil; {
		if err = s.addPartitions(ctx, client, following); err == nil {
			err = s.consume(ctx, client, time.Now().Add(discoveryInterval))
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("%s: %w", l.Sources[0], err)
}

// addPartitions starts on the partitions that are not yet followed, each where the table has left off.
func (s *stream) addPartitions(ctx context.Context, client *kgo.Client, following map[int32]bool) error {
	admin := kadm.NewClient(client)
	starts, startsErr := admin.ListStartOffsets(ctx, s.topic)
	ends, endsErr := admin.ListEndOffsets(ctx, s.topic)
	err := cmp.Or(startsErr, starts.Error(), endsErr, ends.Error())
	if err != nil && len(following) > 0 { // The client itself outlasts a broker's absence.
		fmt.Fprintf(s.Notes, "could not look for new partitions: %v\n", err)
		return ctx.Err()
	} else if err != nil {
		return err
	}
	added := map[int32]kgo.Offset{}
	for partition, start := range starts[s.topic] {
		next, resumes := s.offsets[partition]
		// The client would move an offset that is outside the log to its nearer end, and say nothing.
		switch end, listed := ends.Lookup(s.topic, partition); {
		case following[partition]:
			continue
		case !resumes:
			next = start.Offset
		case next < start.Offset:
			return fmt.Errorf("partition %d has deleted records %d to %d before they were loaded: to go on without them, delete its row in %s",
				partition, next, start.Offset-1, s.offsetsTable)
		case listed && next > end.Offset:
			return fmt.Errorf("partition %d ends at offset %d, but %d were loaded, as when a topic is made anew: to read it from its start, delete its row in %s",
				partition, end.Offset, next, s.offsetsTable)
		}
		added[partition], following[partition] = kgo.NoResetOffset().At(next), true
	}
	if len(added) > 0 {
		client.AddConsumePartitions(map[string]map[int32]kgo.Offset{s.topic: added})
		s.say("following %d partitions of %s", len(following), s.topic)
	}
	return nil
}

// consume reads each batch while the server takes the one before.
func (s *stream) consume(ctx context.Context, client *kgo.Client, until time.Time) error {
	batches := make(chan *batch)
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error {
		for b := range batches {
			if err := s.commit(ctx, b); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	both.Go(func() error {
		defer close(batches)
		polling, cancel := context.WithDeadline(ctx, until)
		defer cancel()
		for polling.Err() == nil {
			fetches := client.PollRecords(polling, batchRecords)
			for _, failure := range fetches.Errors() {
				if polling.Err() == nil || !errors.Is(failure.Err, polling.Err()) {
					return fmt.Errorf("partition %d: %w", failure.Partition, failure.Err)
				}
			}
			for records := fetches.Records(); len(records) > 0; {
				n := firstBatch(records)
				select {
				case batches <- s.read(records[:n]):
					records = records[n:]
				case <-ctx.Done():
					return nil
				}
			}
		}
		return nil
	})
	return both.Wait()
}

// firstBatch returns how many of some records go in one transaction.
func firstBatch(records []*kgo.Record) int {
	bytes := 0
	for i, record := range records {
		if bytes += len(record.Key) + len(record.Value); bytes > batchBytes {
			return max(i, 1)
		}
	}
	return len(records)
}

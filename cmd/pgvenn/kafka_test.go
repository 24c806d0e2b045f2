package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// newBroker returns the loopback address of a broker with a topic "tags".
func newBroker(t *testing.T, partitions int32, options ...kfake.Opt) string {
	cluster := must(kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.SeedTopics(partitions, "tags"))...))
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}

// produce sends lines of key=value with kcat. An empty value is a tombstone.
func produce(t *testing.T, broker, lines string, flags ...string) {
	t.Helper()
	kcat := exec.CommandContext(t.Context(), "kcat", append(flags, "-P", "-b", broker, "-t", "tags", "-K", "=", "-Z")...)
	kcat.Stdin = strings.NewReader(lines)
	output, err := kcat.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) && os.Getenv("CI") != "true" {
		t.Skip("kcat is not installed")
	} else if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func (p process) follow(t *testing.T, broker string, flags ...string) process {
	t.Helper()
	return start(t, `following (\d+)`, command(t, append(p.loadArgs(broker), flags...)...))
}

func (p process) loadArgs(broker string) []string {
	return []string{"load", "--url", p.url(), "--table", "t", "kafka://" + broker + "/tags"}
}

// await asks until the one text value of a query is as wanted.
func (p process) await(t *testing.T, sql, want string) {
	t.Helper()
	conn := p.connect(t, "")
	got := new("")
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if err := conn.QueryRow(t.Context(), sql).Scan(&got); err != nil {
			t.Fatal(err)
		} else if got != nil && *got == want {
			return
		}
	}
	t.Fatalf("%s\nwant %s\n got %v", sql, want, *got)
}

func TestStreamUpsertsDeletesAndRejects(t *testing.T) {
	broker := newBroker(t, 1)
	server := serve(t, t.TempDir())
	server.connect(t, "CREATE TABLE t (uid bigint PRIMARY KEY, plan varchar(4) DEFAULT 'free', score int CHECK (score < 100), ids roaringbitmap)")
	produce(t, broker, `1={"uid": 1, "plan": "plus", "score": 5}
2={"uid": 2, "score": 1}
1={"UID": "1", "score": 6}
3={"uid": 3, "ids": [7, 8]}
4={"uid": 4}
4=
2=
2={"uid": 2, "plan": "pro"}
5={"uid": 5, "score": 100}
5={"uid": 5, "plan": "enterprise"}
5={"uid": 5, "other": 1}
5={"score": 1}
5=not JSON
x=
6={"uid": 6}
{"uid": 6}=
`)
	loader := server.follow(t, broker)
	const rows = "SELECT coalesce(string_agg(concat_ws('|', uid, plan, score, rb_to_array(ids)), ' ' ORDER BY uid), '') FROM t"
	server.await(t, rows, "1|plus|6 2|pro 3|free|{7,8}")
	server.await(t, `SELECT string_agg("offset" || ' ' || substring(reason, 'check|too long|no column|primary key|JSON|syntax'), ', ' ORDER BY "offset") FROM t_rejects`,
		"8 check, 9 too long, 10 no column, 11 primary key, 12 JSON, 13 syntax")

	produce(t, broker, "1=\n2=\n")
	server.await(t, rows, "3|free|{7,8}")
	if err := loader.stop(syscall.SIGTERM); err != nil {
		t.Error(err)
	}

	// User 5 is only among the rejects, and 10 is only a part of another number there.
	conn := server.connect(t, "SELECT pgvenn.erase_user(10)")
	if _, err := conn.Exec(t.Context(), "SELECT pgvenn.erase_user(5)"); err == nil || !strings.Contains(err.Error(), "55000") {
		t.Errorf("erasing the user of a rejected record: %v", err)
	}
	server.connect(t, "TRUNCATE t_rejects; SELECT pgvenn.erase_user(5)")
}

func TestStreamKnowsAKeyInAnySpelling(t *testing.T) {
	broker := newBroker(t, 1)
	server := serve(t, t.TempDir())
	server.connect(t, "CREATE TABLE t (price numeric PRIMARY KEY, n int)")
	produce(t, broker, `a={"price": 1.5, "n": 1}
a={"price": 1.50, "n": 2}
b={"price": 2, "n": 3}
`)
	server.follow(t, broker)
	server.await(t, "SELECT coalesce(string_agg(n::text, ' ' ORDER BY price), '') FROM t", "2 3")
}

func TestStreamCutsAFetchThatExpandsPastAMessage(t *testing.T) {
	const records, each = 300, 900_000
	broker := newBroker(t, 1)
	server := serve(t, t.TempDir())
	server.connect(t, "CREATE TABLE t (note text)")
	producer := must(kgo.NewClient(kgo.SeedBrokers(broker), kgo.DefaultProduceTopic("tags"), kgo.ProducerBatchCompression(kgo.ZstdCompression())))
	defer producer.Close()
	value := []byte(`{"note": "` + strings.Repeat("x", each) + `"}`)
	for range records {
		must(0, producer.ProduceSync(t.Context(), kgo.SliceRecord(value)).FirstErr())
	}
	server.follow(t, broker)
	server.await(t, "SELECT count(*)::text FROM t", fmt.Sprint(records))
	server.await(t, "SELECT sum(next_offset)::text FROM t_offsets", fmt.Sprint(records))
}

// A lock on the table holds a loader inside a batch's transaction, after it has moved the offsets. The kill lands there.
func TestKillsInMidStreamLoseAndRepeatNothing(t *testing.T) {
	const rounds, each = 6, 5000
	const loaded = "SELECT coalesce(sum(next_offset), 0) || ' ' || (SELECT count(*) || ' ' || count(DISTINCT uid) FROM t) FROM t_offsets"
	const waiting = `SELECT count(*)::text FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'INSERT INTO "t" %'`
	broker := newBroker(t, 3)
	dir := t.TempDir()
	server := serve(t, dir)
	server.connect(t, "CREATE TABLE t (uid int)")
	sent := 0
	sendMore := func() {
		var lines strings.Builder
		for range each {
			fmt.Fprintf(&lines, "%d={\"uid\": %[1]d}\n", sent)
			sent++
		}
		produce(t, broker, lines.String())
	}
	awaitLoaded := func(records int) { server.await(t, loaded, fmt.Sprint(records, records, records)) }
	for round := range rounds {
		// Two loaders race, and the one that falls behind must give up.
		rivals := []process{server.follow(t, broker), server.follow(t, broker)}
		sendMore()
		awaitLoaded(sent)
		for _, rival := range rivals {
			_ = rival.stop(syscall.SIGKILL)
		}

		loader := server.follow(t, broker)
		holder := server.connect(t, "BEGIN; LOCK t IN SHARE MODE")
		sendMore()
		server.await(t, waiting, "1")
		if round%2 == 1 {
			_ = server.stop(syscall.SIGKILL)
			server = serve(t, dir)
		}
		_ = loader.stop(syscall.SIGKILL)
		_ = holder.Close(t.Context())
		awaitLoaded(sent - each)
	}
	server.follow(t, broker)
	awaitLoaded(sent)
}

func TestStreamSkipsAbortedRecordsAndNoticesDeletedOnes(t *testing.T) {
	broker := newBroker(t, 1)
	server := serve(t, t.TempDir())
	server.connect(t, "CREATE TABLE t (uid int)")
	producer := must(kgo.NewClient(kgo.SeedBrokers(broker), kgo.TransactionalID("tagger"), kgo.DefaultProduceTopic("tags")))
	defer producer.Close()
	send := func(uid int, end kgo.TransactionEndTry) {
		must(0, producer.BeginTransaction())
		must(0, producer.ProduceSync(t.Context(), kgo.StringRecord(fmt.Sprintf(`{"uid": %d}`, uid))).FirstErr())
		must(0, producer.EndTransaction(t.Context(), end))
	}
	send(1, kgo.TryAbort)
	send(2, kgo.TryCommit)
	loader := server.follow(t, broker)
	server.await(t, "SELECT coalesce(string_agg(uid::text, ' '), '') FROM t", "2")
	must(0, loader.stop(syscall.SIGTERM))

	send(3, kgo.TryCommit)
	var before kadm.Offsets
	before.AddOffset("tags", 0, 5, -1)
	must(kadm.NewClient(producer).DeleteRecords(t.Context(), before))
	wantRefusal(t, "before they were loaded", server.loadArgs(broker)...)
	wantRefusal(t, "made anew", server.loadArgs(newBroker(t, 1))...)
}

func TestStreamOverTLSAndSASL(t *testing.T) {
	cert, key := certificateFiles(t)
	broker := newBroker(t, 1, kfake.TLS(&tls.Config{Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(cert, key))}}),
		kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "loader", "secret"))
	server := serve(t, t.TempDir())
	server.connect(t, "CREATE TABLE t (uid int)")
	flags := []string{"--kafka-ca", cert, "--kafka-sasl", "scram-sha-256", "--kafka-user", "loader", "--kafka-password", "secret"}
	server.follow(t, broker, flags...)
	wantRefusal(t, "certificate", append(server.loadArgs(broker), "--kafka-tls")...)
}

// Package testserver runs a server inside a test's process.
package testserver

import (
	"context"
	"net"
	"testing"

	"pgvenn/internal/session"
	"pgvenn/pgwire"
	"pgvenn/storage"
)

const queryBytes = 1 << 30

// Start serves a new data directory on loopback until the test ends, and returns the address as HOST:PORT.
// The user and the database are both "postgres".
func Start(t testing.TB) string {
	t.Helper()
	return StartWith(t, pgwire.Options{})
}

// StartWith is Start with options for the protocol.
func StartWith(t testing.TB, options pgwire.Options) string {
	t.Helper()
	return serve(t, t.TempDir(), options)
}

// StartOn is Start on a data directory that may exist.
func StartOn(t testing.TB, dir string) string {
	t.Helper()
	return serve(t, dir, pgwire.Options{})
}

func serve(t testing.TB, dir string, options pgwire.Options) string {
	t.Helper()
	store, err := storage.Open(dir, storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- pgwire.Serve(ctx, listener, session.NewEngine(store, queryBytes), options) }()
	t.Cleanup(func() {
		stop()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return listener.Addr().String()
}

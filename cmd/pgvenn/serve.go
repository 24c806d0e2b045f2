package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"pgvenn/internal/kernel"
	"pgvenn/internal/session"
	"pgvenn/pgwire"
	"pgvenn/storage"
)

type serveCommand struct {
	Data   string   `default:"./pgvenn-data" placeholder:"DIR" help:"Data directory, created if need be (${default})."`
	Listen string   `default:"127.0.0.1:5433" placeholder:"HOST:PORT" help:"Address to serve; loopback unless there is a password (${default})."`
	Memory byteSize `placeholder:"SIZE" help:"Memory for the cache and queries, such as 8GiB (half the machine's)."`

	Security securityFlags `embed:""`
	password string
}

// Run serves until a signal ends ctx.
func (c *serveCommand) Run(ctx context.Context) (err error) {
	if c.password, err = c.Security.password(); err != nil {
		return err
	}
	err = c.serve(ctx, func(address *net.TCPAddr) {
		slog.Info("ready", "listen", address, "data", c.Data, "memory", c.Memory, "kernel", kernel.Level())
	})
	if err == nil {
		slog.Info("stopped")
	}
	return err
}

// serve calls ready once clients can connect.
func (c *serveCommand) serve(ctx context.Context, ready func(*net.TCPAddr)) (err error) {
	// The address is resolved once, so that what is checked is what is bound.
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	options, err := c.Security.wireOptions()
	if err != nil {
		return err
	}
	if err := kernel.CheckLevel(); err != nil {
		return err
	}
	if c.Memory == 0 {
		c.Memory = defaultMemory()
	}
	tuneCollector(c.Memory)
	store, err := storage.Open(c.Data, storage.Options{CacheBytes: c.Memory.cacheShare()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	engine := session.NewEngine(store, c.Memory.queryShare())
	if c.password != "" {
		if err := engine.SetPassword(c.password); err != nil {
			return err
		}
	}
	if err := checkExposure(address, engine.HasPassword()); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	address.Port = listener.Addr().(*net.TCPAddr).Port
	ready(address)
	return pgwire.Serve(ctx, listener, engine, options)
}

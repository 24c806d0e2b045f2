// Command pgvenn is a server that speaks PostgreSQL's protocol and runs joins on a user key as bitmap plans.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commandLine struct {
	Serve  serveCommand  `cmd:"" help:"Serve a data directory."`
	Load   loadCommand   `cmd:"" help:"Load files, a warehouse's table or a Kafka topic into a running server."`
	Demo   demoCommand   `cmd:"" help:"Make up millions of users and ask audience questions about them."`
	Check  checkCommand  `cmd:"" help:"Verify every checksum and invariant of a data directory."`
	Backup backupCommand `cmd:"" help:"Copy one consistent snapshot of a data directory."`
}

func main() {
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command := kong.Parse(&commandLine{},
		kong.Name("pgvenn"),
		kong.Description("Answers audience questions in plain SQL, over PostgreSQL's protocol."),
		kong.DefaultEnvars("PGVENN"),
		kong.UsageOnError(),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command.FatalIfErrorf(command.Run())
}

package main

import (
	"context"
	"os"

	"pgvenn/internal/cluster"
)

type clusterCommand struct {
	Init clusterInitCommand `cmd:"" help:"Set up a PostgreSQL as the coordinator of some shards. Run it again after a schema change."`
}

type clusterInitCommand struct {
	Coordinator string   `required:"" placeholder:"URL" help:"The PostgreSQL database that gets the foreign tables and pgvenn.on_shards."`
	Shard       []string `required:"" sep:" " placeholder:"URL" help:"A shard, at an address that the coordinator can reach too. Give it once for each, always in the same order."`
	DryRun      bool     `help:"Print the SQL, without passwords, and change nothing."`
}

// Run sets the coordinator up.
func (c *clusterInitCommand) Run(ctx context.Context) error {
	return cluster.Init(ctx, cluster.Options{Coordinator: c.Coordinator, Shards: c.Shard, DryRun: c.DryRun, Output: os.Stdout})
}

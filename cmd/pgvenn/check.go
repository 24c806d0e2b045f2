package main

import (
	"context"
	"fmt"

	"pgvenn/storage"
)

type checkCommand struct {
	Data string `default:"./pgvenn-data" placeholder:"DIR-or-URL" help:"Data directory or s3://bucket/prefix, which a server may be using (${default})."`
}

// Run prints a line for each problem, and fails if there are any.
func (c *checkCommand) Run(ctx context.Context) error {
	report, err := storage.Check(ctx, c.Data)
	if err != nil {
		return err
	}
	for _, problem := range report.Problems {
		fmt.Println(problem)
	}
	if len(report.Problems) > 0 {
		return fmt.Errorf("data directory %q failed the check", c.Data)
	}
	fmt.Printf("ok: %s, %d tables, %d rows\n", describe(report.Extent), report.Tables, report.Rows)
	return nil
}

type backupCommand struct {
	Data string `default:"./pgvenn-data" placeholder:"DIR-or-URL" help:"Data directory or s3://bucket/prefix, which a server may be using (${default})."`
	To   string `required:"" placeholder:"DIR-or-URL" help:"New or empty directory or s3://bucket/prefix for the copy."`
}

// Run makes the copy.
func (c *backupCommand) Run(ctx context.Context) error {
	copied, err := storage.Backup(ctx, c.Data, c.To)
	if err == nil {
		fmt.Printf("copied %s\n", describe(copied))
	}
	return err
}

func describe(e storage.Extent) string {
	return fmt.Sprintf("commit %d, %d files, %d bytes", e.Commit, e.Files, e.Bytes)
}

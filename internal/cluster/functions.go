package cluster

import (
	"embed"
	"io/fs"
	"strconv"
	"strings"

	"pgvenn/internal/catalog"
)

// functionFiles holds the coordinator's functions. Each file uses those before it.
//
//go:embed sql/*.sql
var functionFiles embed.FS

// ownSettings is for each function that users call. Under them a value survives being printed and read again, and a
// shard's statement means one thing. DateStyle keeps the caller's order of a date's fields.
const ownSettings = `SET search_path = pg_catalog, pg_temp SET DateStyle = 'ISO' SET extra_float_digits = 3
SET array_nulls = on SET standard_conforming_strings = on`

// onFailure ends each function that uses the links. A cancel is not among OTHERS.
const onFailure = `EXCEPTION WHEN OTHERS OR query_canceled THEN
  GET STACKED DIAGNOSTICS error_detail = PG_EXCEPTION_DETAIL, error_hint = PG_EXCEPTION_HINT, error_context = PG_EXCEPTION_CONTEXT;
  PERFORM pgvenn._fail(SQLSTATE, SQLERRM, error_detail, error_hint, error_context);`

// writeFunctions creates or replaces the coordinator's functions.
func (s *setup) writeFunctions(dblinkSchema string) error {
	names, err := fs.Glob(functionFiles, "sql/*.sql")
	if err != nil {
		return err
	}
	placeholders := strings.NewReplacer(
		"{count}", strconv.Itoa(len(s.shards)),
		"{dblink}", dblinkSchema,
		"{outbox prefix}", catalog.OutboxPrefix,
		"{settings}", ownSettings,
		"{diagnostics}", "error_detail text; error_hint text; error_context text;",
		"{on failure}", onFailure,
	)
	for _, name := range names {
		sql, err := functionFiles.ReadFile(name)
		if err != nil {
			return err
		}
		s.add("%s", placeholders.Replace(strings.TrimRight(string(sql), ";\n")))
	}
	return nil
}

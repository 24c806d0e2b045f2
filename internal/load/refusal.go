package load

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"pgvenn/internal/cluster"
)

// This file words a server's refusal of a row for the one who loads it.

var copyContext = regexp.MustCompile(`, line (\d+)(, column [^:]*)?`)

// locate gives the server's error the place in a source. rowOf returns the feeds' row for a line of the COPY, or 0.
func locate(ctx context.Context, feeds []*feed, refusal *pgconn.PgError, rowOf func(line int64) int64) error {
	if found := copyContext.FindStringSubmatch(refusal.Where); found != nil {
		line, _ := strconv.ParseInt(found[1], 10, 64)
		row := rowOf(line)
		for _, f := range feeds {
			if 0 < row && row <= f.rows {
				return inSource(f.source, fmt.Errorf("%s%s: %w", f.placeOf(ctx, row), found[2], explained(refusal)))
			}
			row -= f.rows
		}
	}
	return explained(refusal)
}

// explained is text alone, so that the detail is not added again.
func explained(refusal *pgconn.PgError) error {
	return errors.New(strings.TrimPrefix(cluster.WithDetail(refusal).Error(), refusal.Severity+": "))
}

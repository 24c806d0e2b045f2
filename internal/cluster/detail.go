package cluster

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// WithDetail adds the detail of a server's error, which pgconn leaves out of its text.
func WithDetail(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Detail != "" {
		return fmt.Errorf("%w %s", err, refusal.Detail)
	}
	return err
}

package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"

	"pgvenn/internal/load/internal/records"
	"pgvenn/internal/sqltype"
)

// firstUserOID is where the types that are not PostgreSQL's own begin.
const firstUserOID = 10000

func isWarehouse(source string) bool {
	return strings.HasPrefix(source, "postgres://") || strings.HasPrefix(source, "postgresql://")
}

// warehouse is a query on another PostgreSQL server.
type warehouse struct {
	typedRows
	conn        *pgx.Conn
	name, query string
	meter       *meter
}

func (l *loader) openWarehouse(ctx context.Context, source string) (source, error) {
	address, err := url.Parse(source)
	if err != nil {
		return nil, errors.New("the warehouse's URL is malformed") // The error would show its password.
	}
	if address.Port() == "" && address.Host != "" { // PGPORT is pgvenn's.
		address.Host = net.JoinHostPort(address.Hostname(), "5432")
	}
	w := &warehouse{name: address.Scheme + "://" + address.Host + address.Path, query: strings.TrimRight(l.Query, "; \t\r\n"), meter: &l.meter}
	if w.query == "" {
		from, err := parseName(cmp.Or(l.From, l.Table))
		if err != nil {
			return nil, err
		}
		w.query = "SELECT * FROM " + from.Sanitize()
	}
	if w.conn, err = pgx.Connect(ctx, address.String()); err != nil {
		return nil, err
	}
	l.cleanups = append(l.cleanups, func() error { return w.conn.Close(context.WithoutCancel(ctx)) })
	if err := w.findColumns(ctx); err != nil {
		return nil, inSource(w, err)
	}
	return w, nil
}

func (w *warehouse) findColumns(ctx context.Context) error {
	// The values come as text, which must be exact and read the same on both sides.
	if _, err := w.conn.Exec(ctx, `BEGIN READ ONLY; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres;
		SET LOCAL extra_float_digits = 3; SET LOCAL client_encoding = UTF8`); err != nil {
		return err
	}
	described, err := w.conn.PgConn().Prepare(ctx, "", w.query, nil)
	if err != nil {
		return err
	}
	for _, field := range described.Fields {
		c := column{name: records.Name(field.Name), typ: typeOf(field.DataTypeOID, field.TypeModifier)}
		if field.DataTypeOID >= firstUserOID {
			var name string
			if err := w.conn.QueryRow(ctx, "SELECT typname FROM pg_type WHERE oid = $1", field.DataTypeOID).Scan(&name); err != nil {
				return err
			}
			if c.typ, _ = sqltype.ByName(name); !c.typ.IsBitmap() {
				c.typ = sqltype.Text
			}
		}
		w.columns = append(w.columns, c)
	}
	return nil
}

func (w *warehouse) String() string { return w.name }

func (w *warehouse) send(ctx context.Context, to []*column, out io.Writer) error {
	var all, wanted []string
	for i, c := range to {
		if all = append(all, fmt.Sprint("c", i)); c != nil {
			wanted = append(wanted, all[i])
		}
	}
	// The query may end with a comment.
	_, err := w.conn.PgConn().CopyTo(ctx, io.MultiWriter(out, w.meter),
		fmt.Sprintf("COPY (SELECT %s FROM (%s\n) q (%s)) TO STDOUT", strings.Join(wanted, ", "), w.query, strings.Join(all, ", ")))
	return err
}

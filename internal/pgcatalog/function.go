package pgcatalog

import (
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// This file holds what the records of the catalog's SQL functions share.

const familyTitle = "Catalog"

// call makes the body of a strict function that reads the catalog.
func call(f func(c *Catalog, args []sqltype.Value) (sqltype.Value, error)) sqlfn.ScalarBody {
	return sqlfn.Rows(func(site sqlfn.Site, args []sqltype.Value) (sqltype.Value, error) { return f(Of(site), args) })
}

// onClass makes the body of a function whose first argument is an OID in pg_class. It gives NULL for any other.
func onClass(f func(c *Catalog, k class, args []sqltype.Value) (sqltype.Value, error)) sqlfn.ScalarBody {
	return call(func(c *Catalog, args []sqltype.Value) (sqltype.Value, error) {
		if k, ok := c.class(idOf(args[0])); ok {
			return f(c, k, args)
		}
		return sqltype.Null, nil
	})
}

func constant(value sqltype.Value) sqlfn.ScalarBody {
	return sqlfn.Rows(func(sqlfn.Site, []sqltype.Value) (sqltype.Value, error) { return value, nil })
}

// setOf makes the body of a function that returns few rows. Its columns are listed as a system relation's.
func setOf(columns string, rows func(c *Catalog, args []sqltype.Value, add func(row)) error) *sqlfn.TableBody {
	l := newLayout(columns)
	return &sqlfn.TableBody{Columns: l.shape, Open: func(site sqlfn.Site, args []sqltype.Value) (sqlfn.Generator, error) {
		batches, err := l.collect(func(add func(row)) error { return rows(Of(site), args, add) })
		return generate(batches...), err
	}}
}

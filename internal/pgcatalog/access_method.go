package pgcatalog

// PostgreSQL's OIDs for the access methods that clients expect tables and indexes to have.
const (
	heapMethod  = 2
	btreeMethod = 403
)

func init() {
	defineTable(2601, "pg_am", "oid oid, amname name, amhandler regproc, amtype char", accessMethods)
}

func accessMethods(_ *Catalog, add func(row)) error {
	add(row{"oid": integer(heapMethod), "amname": text("heap"), "amtype": text("t")})
	add(row{"oid": integer(btreeMethod), "amname": text("btree"), "amtype": text("i")})
	return nil
}

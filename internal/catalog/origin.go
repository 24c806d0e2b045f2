package catalog

// Origin says what an audience's query takes from one row of a table, and which of that row's columns it shows beside
// that. Erasure needs it to prove that a person's values go with their id.
type Origin struct {
	// Source is the table. It is zero for statistics, which may quote any.
	Source ID `cbor:"1,keyasint,omitzero"`
	// Key is the source's user key at the time, since the source may have been dropped. It is zero if the source is an audience
	// whose key does not say whose the copies are.
	Key    ColumnID `cbor:"2,keyasint,omitzero"`
	Copies []Copy   `cbor:"3,keyasint,omitzero"`
	Ties   []Tie    `cbor:"4,keyasint,omitzero"`
}

// Copy says that a column of an audience may show something of a column of the source.
type Copy struct {
	SourceColumn ColumnID `cbor:"1,keyasint,omitzero"`
	Column       ColumnID `cbor:"2,keyasint,omitzero"`
	Role         CopyRole `cbor:"3,keyasint,omitzero"`
	// Computed is set if the values change on the way. Collecting them in an array or a bitmap is no change.
	Computed bool `cbor:"4,keyasint,omitzero"`
	// Narrowed is set for a group's key or figure that may come from only some of the source's rows, as under a WHERE.
	Narrowed bool `cbor:"5,keyasint,omitzero"`
}

// CopyRole says what aggregation has made of a copy.
type CopyRole uint8

// The roles. Their numbers are stored.
const (
	// PlainValue is one row's value, a list of values, or a figure of one user's rows.
	PlainValue CopyRole = 0
	// GroupKey is a key of GROUP BY or DISTINCT.
	GroupKey CopyRole = 1
	// Figure is a number or a time that may describe many users' rows, as a sum does. Its rows are the same for each result,
	// or else are a window that has the result's own row.
	Figure CopyRole = 2
	// GroupFigure is a figure whose rows are chosen anew for each result, as by GROUP BY.
	GroupFigure CopyRole = 3
	// Grouping is a key by which a figure's rows were grouped. The figure does not show it.
	Grouping CopyRole = 4
)

// IsFigure reports whether the role is Figure or GroupFigure.
func (r CopyRole) IsFigure() bool { return r == Figure || r == GroupFigure }

// Tie says that each row of an audience that has one of an origin's copies also has the source row's value of a column,
// unless that is NULL. The key of a group comes from each of the group's rows. It is tied to a column that has one of
// their values, and to a bitmap that has them all.
type Tie struct {
	SourceColumn ColumnID `cbor:"1,keyasint,omitzero"`
	Column       ColumnID `cbor:"2,keyasint,omitzero"`
}

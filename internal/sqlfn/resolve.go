package sqlfn

import "pgvenn/internal/sqltype"

// Match is the overload chosen for a call.
type Match struct {
	Func *Function
	// Args holds the type to cast each argument to, implicitly. For an argument declared "any" that is the
	// type given, with unknown as text.
	Args   []sqltype.Type
	Result sqltype.Type
}

// ResolveFunction chooses an overload by PostgreSQL's rules, or fails with 42883 or 42725.
func ResolveFunction(name string, args []sqltype.Type) (Match, error) { panic("pending") }

// ResolveOperator is ResolveFunction for an operator with one or two operands.
func ResolveOperator(name string, args []sqltype.Type) (Match, error) { panic("pending") }

// Overloads returns the functions or operators with a name.
func Overloads(name string) []*Function { panic("pending") }

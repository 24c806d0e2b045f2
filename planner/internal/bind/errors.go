package bind

import (
	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
	"pgvenn/planner/internal/syntax"
)

// nowhere is the parser's location of what has none.
const nowhere int32 = -1

// failure unwinds the binder: a function that finds an error panics with one.
type failure struct{ err *sqltype.Error }

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.err
	default:
		panic(cause)
	}
}

// failAt places an error at a byte offset. The client has not seen a stored text, so that has no positions.
func (b *binder) failAt(at int32, err error) failure {
	e := sqltype.AsError(err)
	if at >= 0 && b.stored == nil {
		e = e.At(syntax.Position(b.parsed.Text, int(at)))
	}
	return failure{e}
}

func (b *binder) fail(at int32, code, format string, args ...any) failure {
	return b.failAt(at, sqltype.Errorf(code, format, args...))
}

func (b *binder) unsupported(at int32, feature string) failure {
	return b.failAt(at, sqltype.Unsupported(feature))
}

// refuse fails if a feature that is not supported is used.
func (b *binder) refuse(used bool, at int32, feature string) {
	if used {
		panic(b.unsupported(at, feature))
	}
}

func (b *binder) invalidParameter(invalid bool, format string, args ...any) {
	if invalid {
		panic(b.fail(nowhere, pgerrcode.InvalidParameterValue, format, args...))
	}
}

func (f failure) hint(format string, args ...any) failure {
	return failure{f.err.WithHint(format, args...)}
}

func (f failure) detail(format string, args ...any) failure {
	return failure{f.err.WithDetail(format, args...)}
}

// skip reports the error that IF EXISTS or IF NOT EXISTS excuses as a notice, and otherwise fails with it.
func (b *binder) skip(excused bool, f failure) {
	if !excused {
		panic(f)
	}
	code := f.err.Code
	if code != pgerrcode.DuplicateTable && code != pgerrcode.DuplicateSchema && code != pgerrcode.DuplicateColumn {
		code = pgerrcode.SuccessfulCompletion
	}
	b.notices = append(b.notices, sqltype.Errorf(code, "%s, skipping", f.err.Message))
}

// typeName names a type in a message, where PostgreSQL leaves out the modifier.
func typeName(t sqltype.Type) string { return t.Base().String() }

package setexec

import (
	"slices"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

// userColumns stands columns in for plan.UserID and plan.Member, so that the row evaluator can read them.
type userColumns struct {
	ids []*plan.Column
	// members[i] tells whether the user is in sets[i].
	members []*plan.Column
	sets    []plan.UserSet
}

func (u *userColumns) bind(e plan.Expr) plan.Expr {
	return plan.Transform(e, func(e plan.Expr) plan.Expr {
		switch e := e.(type) {
		case *plan.Member:
			return u.member(e.Set)
		case *plan.UserID:
			if e.Within == plan.Everyone {
				return u.id(e.DataType)
			}
			return &plan.Case{
				Conditions: []plan.Expr{u.member(e.Within)}, Results: []plan.Expr{u.id(e.DataType)},
				Else: plan.NullOf(e.DataType), DataType: e.DataType,
			}
		}
		return e
	})
}

func (u *userColumns) id(t sqltype.Type) *plan.Column {
	if i := slices.IndexFunc(u.ids, func(c *plan.Column) bool { return c.DataType == t }); i >= 0 {
		return u.ids[i]
	}
	column := u.newColumn(t)
	u.ids = append(u.ids, column)
	return column
}

func (u *userColumns) member(set plan.UserSet) *plan.Column {
	if i := slices.Index(u.sets, set); i >= 0 {
		return u.members[i]
	}
	column := u.newColumn(sqltype.Bool)
	u.members, u.sets = append(u.members, column), append(u.sets, set)
	return column
}

// newColumn counts down from -1, so as to differ from all the statement's columns.
func (u *userColumns) newColumn(t sqltype.Type) *plan.Column {
	return &plan.Column{ID: plan.ColumnID(-1 - len(u.ids) - len(u.members)), DataType: t}
}

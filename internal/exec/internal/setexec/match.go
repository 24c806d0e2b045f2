package setexec

import (
	"pgvenn/internal/exec/internal/sieve"
	"pgvenn/internal/kernel"
	"pgvenn/internal/plan"
)

// match readies the users that have a row of a join with conditions across its sources.
// Where no user has two rows in those, the bitmaps have already decided.
func (w *worker) match(set *plan.SetMatch) (sieve.Sieve, error) {
	p := w.matches[set]
	if p == nil {
		p, _ = w.newProductFor(set.Rows, nil, nil, anyRow)
		w.matches[set] = p
	}
	if !p.needsResidual() {
		return w.sieve(set.Rows.Users)
	}
	return matching{p}, nil
}

type matching struct{ rows *product }

func (matching) Cost() sieve.Cost { return sieve.IDs }

func (s matching) Narrow(m *sieve.Mask) error {
	found := m.Scratch().Cleared()
	err := s.rows.each(m.Fork(), func(rows productRows) error {
		for _, user := range rows.users {
			sieve.Insert(found, user)
		}
		return nil
	})
	m.And(kernel.Operand{Words: found})
	return err
}

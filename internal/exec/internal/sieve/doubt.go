package sieve

import "pgvenn/internal/kernel"

// A condition such as 1/x > 0 has, besides the positions that pass and those that fail, some that it cannot judge.
// Its error is raised only if one of those gets past the other conditions. Decide finds that out by evaluating a
// tree twice, once taking every doubt against the position and once in its favour. Where there is no error, which
// is nearly always, it evaluates once.

// Decide narrows the mask by a sieve, and fails if the outcome for a position hangs on a condition that failed.
func (m *Mask) Decide(set Sieve) error {
	s := m.scratch
	enclosingDoubt, enclosingHope := s.doubt, s.hopeful
	defer func() { s.doubt, s.hopeful = enclosingDoubt, enclosingHope }()

	before := m.Operand()
	s.doubt, s.hopeful = nil, false
	if err := set.Narrow(m); err != nil || s.doubt == nil {
		return err
	}
	doubtful := s.Mask(m.block)
	doubtful.And(before)
	doubtful.And(m.Operand().Not())
	s.hopeful = true
	if err := set.Narrow(doubtful); err != nil || doubtful.Count() == 0 {
		return err
	}
	return s.doubt
}

// Doubt records that a condition failed, and reports whether the positions that it failed for pass this time.
func (m *Mask) Doubt(cause error) (pass bool) {
	if m.scratch.doubt == nil {
		m.scratch.doubt = cause
	}
	return m.scratch.hopeful
}

type doubtful struct {
	positions Sieve
	cause     error
}

// Doubtful returns the positions for which a condition failed.
func Doubtful(positions Sieve, cause error) Sieve { return &doubtful{positions, cause} }

func (d *doubtful) Cost() Cost { return d.positions.Cost() }

func (d *doubtful) Narrow(m *Mask) error {
	if !m.Doubt(d.cause) {
		m.And(kernel.None)
		return nil
	}
	return d.positions.Narrow(m)
}

package sieve

import "pgvenn/internal/kernel"

// shared remembers a sieve's verdicts for the block at hand.
type shared struct {
	inner Sieve
	block int
	// judged holds the positions that inner has seen, and passed those of them that it kept.
	judged, passed *kernel.Block
}

// Shared returns a sieve that judges no position twice, for a set that a plan uses in several places.
func Shared(s Sieve) Sieve {
	switch s.(type) {
	case constant, *stored, *shared:
		return s
	}
	return &shared{inner: s, block: -1}
}

func (s *shared) Cost() Cost { return s.inner.Cost() }

func (s *shared) Narrow(m *Mask) error {
	if s.judged == nil {
		s.judged, s.passed = new(kernel.Block), new(kernel.Block)
	} else if s.block != m.block {
		*s.judged, *s.passed = kernel.Block{}, kernel.Block{}
	}
	s.block = m.block
	judged, passed := kernel.Operand{Words: s.judged}, kernel.Operand{Words: s.passed}

	fresh := m.Fork()
	fresh.And(judged.Not())
	asked := fresh.Operand()
	if asked == kernel.None || fresh.Count() == 0 {
		m.And(passed)
		return nil
	}
	scratch := m.scratch
	enclosingDoubt := scratch.doubt
	scratch.doubt = nil
	if err := s.inner.Narrow(fresh); err != nil {
		return err
	}
	// A doubtful verdict depends on which way doubts are being taken, so it is not remembered.
	if scratch.doubt == nil {
		add(s.passed, fresh.Operand())
		add(s.judged, asked) // Last, since both operands may refer to it.
		m.And(passed)
	} else {
		both := scratch.Temporary()
		*both = *s.passed
		add(both, fresh.Operand())
		m.And(kernel.Operand{Words: both})
	}
	if enclosingDoubt != nil {
		scratch.doubt = enclosingDoubt
	}
	return nil
}

// add sets the positions of o in dst. Masks that refer to dst stay right: they cover only judged positions.
func add(dst *kernel.Block, o kernel.Operand) {
	flip := o.Flip()
	for i, word := range o.Words {
		dst[i] |= word ^ flip
	}
}

package sieve

import (
	"errors"
	"math/rand/v2"
	"testing"

	"pgvenn/internal/kernel"
)

// The model judges one position at a time, in three values.
type verdict int

const (
	fails verdict = iota
	inDoubt
	passes
)

type model func(block int, position uint16) verdict

var errDoubt = errors.New("cannot judge")

// scattered is a set that is dear to test: it sets noise outside the mask, which nobody may rely on.
type scattered struct {
	seed, oneIn uint64
	cost        Cost
}

func (s scattered) has(block int, position uint16) bool {
	x := (s.seed + uint64(block)<<16 + uint64(position)) * 0x9e3779b97f4a7c15
	return (x^x>>29)*0xbf58476d1ce4e5b9>>40%s.oneIn == 0
}

func (s scattered) Cost() Cost { return s.cost }

func (s scattered) Narrow(m *Mask) error {
	asked := kernel.All
	if s.cost > Free {
		asked = m.Operand()
	}
	block := m.Scratch().Cleared()
	for position := range uint16(tested) {
		if !asked.Has(position) || s.has(m.Block(), position) {
			Insert(block, position)
		}
	}
	m.And(kernel.Operand{Words: block})
	return nil
}

// tested is how many positions of each block the trees are tried on.
const tested = 200

type treeMaker struct {
	*rand.Rand
	doubts bool
	shared []func() (Sieve, model)
}

func verdictOf(pass bool) verdict {
	if pass {
		return passes
	}
	return fails
}

func (g *treeMaker) leaf() (Sieve, model) {
	set := scattered{seed: g.Uint64() >> 1, oneIn: 1 + g.Uint64N(4), cost: Cost(g.IntN(4))}
	switch choice := g.IntN(8); {
	case choice == 0:
		from := g.IntN(3)*kernel.BlockBits + g.IntN(tested)
		to := from + g.IntN(2)*kernel.BlockBits + g.IntN(tested)
		return Span(from, to), func(block int, position uint16) verdict {
			at := block*kernel.BlockBits + int(position)
			return verdictOf(from <= at && at < to)
		}
	case choice == 1 && g.doubts:
		set.oneIn = 150
		return Doubtful(set, errDoubt), func(block int, position uint16) verdict { return verdictOf(set.has(block, position)) / 2 }
	case choice == 2 && len(g.shared) > 0:
		return g.shared[g.IntN(len(g.shared))]()
	}
	return set, func(block int, position uint16) verdict { return verdictOf(set.has(block, position)) }
}

func (g *treeMaker) tree(depth int) (Sieve, model) {
	if depth == 0 {
		return g.leaf()
	}
	width := 1 + g.IntN(5)
	sieves, models := make([]Sieve, width), make([]model, width)
	for i := range sieves {
		sieves[i], models[i] = g.tree(g.IntN(depth))
	}
	all := func(block int, position uint16) verdict {
		least := passes
		for _, m := range models {
			least = min(least, m(block, position))
		}
		return least
	}
	switch g.IntN(4) {
	case 0:
		return And(sieves...), all
	case 1:
		return Not(And(sieves...)), func(block int, position uint16) verdict { return passes - all(block, position) }
	case 2:
		shared := Shared(And(sieves...))
		g.shared = append(g.shared, func() (Sieve, model) { return shared, all })
		return shared, all
	}
	return Or(sieves...), func(block int, position uint16) verdict {
		most := fails
		for _, m := range models {
			most = max(most, m(block, position))
		}
		return most
	}
}

func TestTreesAgreeWithThreeValuedLogic(t *testing.T) {
	scratch := NewScratch()
	defer scratch.Close()
	raised, crowded := 0, false
	for seed := range uint64(400) {
		g := &treeMaker{Rand: rand.New(rand.NewPCG(seed, 1)), doubts: seed%2 == 0}
		tree, want := g.tree(1 + int(seed%7))
		for block := range 3 {
			scratch.Release(Mark{})
			m := scratch.Mask(block)
			err := m.Decide(And(Span(block*kernel.BlockBits, block*kernel.BlockBits+tested), tree))
			crowded = crowded || scratch.used.blocks > crowdedBlocks

			count, doubtful := 0, false
			for position := range uint16(tested) {
				count += int(want(block, position) / passes)
				doubtful = doubtful || want(block, position) == inDoubt
			}
			if doubtful != errors.Is(err, errDoubt) {
				t.Fatalf("seed %d, block %d: got error %v, but a position in doubt is %t", seed, block, err, doubtful)
			}
			if doubtful {
				raised++
				continue
			}
			if got := m.Count(); got != count {
				t.Fatalf("seed %d, block %d: counted %d, want %d", seed, block, got, count)
			}
			for _, position := range m.Positions() {
				if want(block, position) != passes {
					t.Fatalf("seed %d, block %d: position %d should not pass", seed, block, position)
				}
			}
		}
	}
	if raised == 0 || !crowded {
		t.Errorf("the trees are too tame: %d raised an error, and one was crowded is %t", raised, crowded)
	}
}

package manifest

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// Current holds the latest state, and knows how far back its readers are. It is safe for concurrent use.
type Current struct {
	latest atomic.Pointer[State]

	mu      sync.Mutex
	lastPin uint64
	// pins is in the order in which they were taken, and so in order of entry too.
	pins []Pin
	// tenure is that of the latest state, or nil if nobody has asked for it.
	tenure *Tenure
}

// Pin keeps the files and row versions of a state, and of all later ones, from clean-up.
type Pin struct {
	number, entry uint64
	// readsNothing is set by StopReading.
	readsNothing bool
}

// Covers reports whether a state is one of those that the pin keeps.
func (p Pin) Covers(state *State) bool { return state.Entry >= p.entry }

// NewCurrent returns the holder of a state with nothing in it.
func NewCurrent() *Current {
	c := &Current{}
	c.latest.Store(&State{})
	return c
}

// Latest returns the latest state. Reading its rows takes a pin.
func (c *Current) Latest() *State { return c.latest.Load() }

// Publish makes a state the latest.
func (c *Current) Publish(state *State) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.latest.Store(state)
	if c.tenure != nil {
		c.tenure.finish()
		c.tenure = nil
	}
}

// Tenure returns that of the latest state.
func (c *Current) Tenure() *Tenure {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tenure == nil {
		c.tenure = newTenure()
	}
	return c.tenure
}

// Pin returns the latest state, and a pin on it that the caller must pass to Unpin.
func (c *Current) Pin() (*State, Pin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	state := c.Latest()
	c.lastPin++
	pin := Pin{number: c.lastPin, entry: state.Entry}
	c.pins = append(c.pins, pin)
	return state, pin
}

// Share takes once more a pin that has not ended. It then lasts until it has been passed to Unpin once more.
func (c *Current) Share(pin Pin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pins = slices.Insert(c.pins, c.placeOf(pin), pin)
}

// StopReading lets go of a pin's files and row versions. The pin still holds the horizon back, until Unpin. It must not
// have been shared.
func (c *Current) StopReading(pin Pin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pins[c.placeOf(pin)].readsNothing = true
}

// Unpin ends a pin.
func (c *Current) Unpin(pin Pin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.placeOf(pin)
	c.pins = slices.Delete(c.pins, at, at+1)
}

func (c *Current) placeOf(pin Pin) int {
	at, _ := slices.BinarySearchFunc(c.pins, pin, func(a, b Pin) int { return cmp.Compare(a.number, b.number) })
	return at
}

// Horizon returns the earliest entry whose state someone may still be reading, or hold ordinals of.
func (c *Current) Horizon() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pins) == 0 {
		return c.Latest().Entry
	}
	return c.pins[0].entry
}

// ReadHorizon returns the earliest entry whose state someone may still be reading. It is never before the horizon.
func (c *Current) ReadHorizon() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, pin := range c.pins {
		if !pin.readsNothing {
			return pin.entry
		}
	}
	return c.Latest().Entry
}

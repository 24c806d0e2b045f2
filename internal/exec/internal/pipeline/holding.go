package pipeline

// Holding is the charge for something that grows and shrinks. One goroutine uses it at a time.
type Holding struct {
	Runtime Runtime
	bytes   int
}

// Set changes the charge to some bytes in all.
func (h *Holding) Set(bytes int) error {
	if bytes == h.bytes {
		return nil
	}
	if err := h.Runtime.Charge(bytes - h.bytes); err != nil {
		return err
	}
	h.bytes = bytes
	return nil
}

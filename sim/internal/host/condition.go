package host

// Condition is something that a call can wait for.
type Condition struct{ waiters []func() }

// OnChange calls wake once, at the next change.
func (c *Condition) OnChange(wake func()) { c.waiters = append(c.waiters, wake) }

func (c *Condition) signal() {
	waiters := c.waiters
	c.waiters = nil
	for _, wake := range waiters {
		wake()
	}
}

// Blocked returns what the last call would be waiting for, in which case its result is void.
func (h *Host) Blocked() *Condition {
	c := h.blockedOn
	h.blockedOn = nil
	return c
}

package world

// spares stand in for the goroutines and timers that a real scheduler gets from the runtime, which reuses them too.
type spares[T any] []*T

func (s *spares[T]) take() *T {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	spare := (*s)[last]
	*s = (*s)[:last]
	return spare
}

func (s *spares[T]) give(spare *T) { *s = append(*s, spare) }

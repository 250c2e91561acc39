// Package set has a set whose order depends only on what was done to it. A map's
// order is random, which would make the core's effects differ from run to run.
package set

import "slices"

// Set is empty as a zero value.
type Set[T comparable] struct {
	items []T
	index map[T]int // built once a scan would be slower
}

const scanLimit = 32

// Add does nothing if the item is there.
func (s *Set[T]) Add(item T) {
	if s.Has(item) {
		return
	}
	s.items = append(s.items, item)
	switch {
	case s.index != nil:
		s.index[item] = len(s.items) - 1
	case len(s.items) > scanLimit:
		s.index = make(map[T]int, len(s.items))
		for at, each := range s.items {
			s.index[each] = at
		}
	}
}

// Remove does nothing if the item is not there.
func (s *Set[T]) Remove(item T) {
	at := s.find(item)
	if at < 0 {
		return
	}
	last := len(s.items) - 1
	s.items[at] = s.items[last]
	if s.index != nil {
		s.index[s.items[at]] = at
		delete(s.index, item)
	}
	s.items = slices.Delete(s.items, last, last+1)
	if last == 0 {
		s.index = nil
	}
}

// Has reports whether the item is there.
func (s *Set[T]) Has(item T) bool { return s.find(item) >= 0 }

// Len returns the number of items.
func (s *Set[T]) Len() int { return len(s.items) }

// Items is valid until the set next changes.
func (s *Set[T]) Items() []T { return s.items }

func (s *Set[T]) find(item T) int {
	if s.index == nil {
		return slices.Index(s.items, item)
	}
	if at, ok := s.index[item]; ok {
		return at
	}
	return -1
}

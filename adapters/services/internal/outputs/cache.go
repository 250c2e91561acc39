package outputs

import (
	"container/list"
	"sync"
)

// entryOverhead is roughly what a cache spends on an entry besides its value and what its key points to.
const entryOverhead = 256

// Cache keeps what has been read from files, such as their indexes, and forgets what was used longest ago.
type Cache[K comparable, V any] struct {
	mutex   sync.Mutex
	room    int64
	entries map[K]*list.Element
	byUse   list.List
}

type cached[K comparable, V any] struct {
	key   K
	value V
	size  int64
}

// NewCache returns one that holds so many bytes.
func NewCache[K comparable, V any](bytes int64) *Cache[K, V] {
	return &Cache[K, V]{room: bytes, entries: map[K]*list.Element{}}
}

// Get counts as a use.
func (c *Cache[K, V]) Get(key K) (value V, found bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	element := c.entries[key]
	if element == nil {
		return value, false
	}
	c.byUse.MoveToFront(element)
	return element.Value.(*cached[K, V]).value, true
}

// Add replaces the key's value. The two take so many bytes.
func (c *Cache[K, V]) Add(key K, value V, bytes int) {
	entry := &cached[K, V]{key: key, value: value, size: int64(bytes + entryOverhead)}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.remove(key)
	c.entries[key] = c.byUse.PushFront(entry)
	for c.room -= entry.size; c.room < 0; {
		c.remove(c.byUse.Back().Value.(*cached[K, V]).key)
	}
}

// Forget does nothing for a key that has no value.
func (c *Cache[K, V]) Forget(key K) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.remove(key)
}

func (c *Cache[K, V]) remove(key K) {
	if element := c.entries[key]; element != nil {
		c.room += c.byUse.Remove(element).(*cached[K, V]).size
		delete(c.entries, key)
	}
}

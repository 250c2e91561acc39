package outputs

import (
	"container/list"
	"strings"
	"sync"

	"bobbin/ports"
)

// entryOverhead is roughly what a cache spends on an entry besides its value and its name.
const entryOverhead = 256

// Cache keeps what has been read from files, such as their indexes, and forgets what was used longest ago.
type Cache[V any] struct {
	mutex   sync.Mutex
	room    int64
	entries map[ports.AppFile]*list.Element
	byUse   list.List
}

type cached[V any] struct {
	file  ports.AppFile
	value V
	size  int64
}

// NewCache returns one that holds so many bytes.
func NewCache[V any](bytes int64) *Cache[V] {
	return &Cache[V]{room: bytes, entries: map[ports.AppFile]*list.Element{}}
}

// Get counts as a use.
func (c *Cache[V]) Get(file ports.AppFile) (value V, found bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	element := c.entries[file]
	if element == nil {
		return value, false
	}
	c.byUse.MoveToFront(element)
	return element.Value.(*cached[V]).value, true
}

// Add replaces the file's value by one that takes so many bytes.
func (c *Cache[V]) Add(file ports.AppFile, value V, bytes int) {
	file.Path = strings.Clone(file.Path) // or it could pin a whole request
	entry := &cached[V]{file: file, value: value, size: int64(bytes + len(file.Path) + entryOverhead)}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.remove(file)
	c.entries[file] = c.byUse.PushFront(entry)
	for c.room -= entry.size; c.room < 0; {
		c.remove(c.byUse.Back().Value.(*cached[V]).file)
	}
}

// Forget does nothing for a file that has no value.
func (c *Cache[V]) Forget(file ports.AppFile) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.remove(file)
}

func (c *Cache[V]) remove(file ports.AppFile) {
	if element := c.entries[file]; element != nil {
		c.room += c.byUse.Remove(element).(*cached[V]).size
		delete(c.entries, file)
	}
}

package shuffle

import (
	"container/list"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"bobbin/ports"
)

const (
	recordSize   = 3 * 8
	checksumSize = 8
	maxReducers  = 1 << 20
	maxIndexSize = maxReducers*recordSize + checksumSize
	// entryOverhead is roughly what the cache spends on an index besides its records and its name.
	entryOverhead = 256
)

// partition is where one reducer's share lies in a map's output. Its raw length is that after decompression.
type partition struct{ offset, raw, stored int64 }

// index has a record for each reducer. All of them lie within the data.
type index []byte

func (x index) reducers() int { return len(x) / recordSize }

func (x index) partition(reducer int) partition {
	field := func(i int) int64 { return int64(binary.BigEndian.Uint64(x[reducer*recordSize+8*i:])) }
	return partition{offset: field(0), raw: field(1), stored: field(2)}
}

func parseIndex(content []byte, dataSize int64) (index, error) {
	if len(content)%recordSize != checksumSize {
		return nil, fmt.Errorf("its %d bytes are not whole records and a checksum", len(content))
	}
	x := index(content[:len(content)-checksumSize])
	if binary.BigEndian.Uint64(content[len(x):]) != uint64(crc32.ChecksumIEEE(x)) {
		return nil, errors.New("its checksum is wrong")
	}
	for reducer := range x.reducers() {
		if p := x.partition(reducer); min(p.offset, p.raw, p.stored) < 0 || p.stored > dataSize-p.offset {
			return nil, fmt.Errorf("partition %d does not lie within the %d bytes of data", reducer, dataSize)
		}
	}
	return x, nil
}

// indexCache forgets the indexes that were used longest ago. An attempt's output never changes, so none goes stale.
type indexCache struct {
	// reading bounds the memory of those that are not in the cache yet.
	reading *semaphore.Weighted

	mutex   sync.Mutex
	room    int64
	entries map[ports.MapOutput]*list.Element
	byUse   list.List
}

type cachedIndex struct {
	output ports.MapOutput
	index  index
}

func (c cachedIndex) size() int64 { return int64(len(c.index) + len(c.output.Map) + entryOverhead) }

func newIndexCache(bytes int64) *indexCache {
	return &indexCache{reading: semaphore.NewWeighted(2 * maxIndexSize), room: bytes, entries: map[ports.MapOutput]*list.Element{}}
}

func (c *indexCache) get(ctx context.Context, files *openFiles, output ports.MapOutput) (index, error) {
	if x, found := c.lookUp(output); found {
		return x, nil
	}
	x, err := c.read(ctx, files, output)
	if err == nil {
		c.add(cachedIndex{output: output, index: x})
	}
	return x, err
}

func (c *indexCache) read(ctx context.Context, files *openFiles, output ports.MapOutput) (index, error) {
	data, err := files.open(ctx, output)
	if err != nil {
		return nil, err
	}
	defer data.release()
	output.Index = true
	file, err := files.outputs.OpenMapOutput(ctx, output)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	dataInfo, dataErr := data.Stat()
	info, err := file.Stat()
	if err := errors.Join(dataErr, err); err != nil {
		return nil, err
	}
	size := info.Size()
	if size > maxIndexSize {
		return nil, fmt.Errorf("the index of %s is for more than %d reducers", output.Map, maxReducers)
	}
	if err := c.reading.Acquire(ctx, size); err != nil {
		return nil, err
	}
	defer c.reading.Release(size)
	content := make([]byte, size)
	var x index
	if _, err = io.ReadFull(file, content); err == nil {
		x, err = parseIndex(content, dataInfo.Size())
	}
	if err != nil {
		return nil, fmt.Errorf("the index of %s: %w", output.Map, err)
	}
	return x, nil
}

func (c *indexCache) lookUp(output ports.MapOutput) (index, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	element := c.entries[output]
	if element == nil {
		return nil, false
	}
	c.byUse.MoveToFront(element)
	return element.Value.(cachedIndex).index, true
}

func (c *indexCache) add(entry cachedIndex) {
	entry.output.Map = strings.Clone(entry.output.Map) // or it would pin the whole request
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.remove(entry.output)
	c.entries[entry.output] = c.byUse.PushFront(entry)
	for c.room -= entry.size(); c.room < 0; {
		c.remove(c.byUse.Back().Value.(cachedIndex).output)
	}
}

func (c *indexCache) forget(output ports.MapOutput) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.remove(output)
}

func (c *indexCache) remove(output ports.MapOutput) {
	if element := c.entries[output]; element != nil {
		c.room += c.byUse.Remove(element).(cachedIndex).size()
		delete(c.entries, output)
	}
}

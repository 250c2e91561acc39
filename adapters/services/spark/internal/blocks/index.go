package blocks

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"unique"

	"bobbin/adapters/services/spark/internal/wire"
	"bobbin/ports"
)

// An index has an offset in the data for each reducer, and one for the end. Its size is the tenant's choice, so it is read by pages.
const (
	offsetSize  = 8
	pageOffsets = 8192
	// pageOverhead is roughly the size of a page's own fields.
	pageOverhead = 192
)

type pageKey struct {
	executor        unique.Handle[string]
	mapID           int64
	shuffle, number int32
}

// page is part of the index that one version of a map's data has.
type page struct {
	data    ports.AppFile
	of      stamp
	offsets []byte
}

func keyOf(e *Executor, b wire.Block, reducer int32) pageKey {
	return pageKey{executor: e.identity, mapID: b.Map, shuffle: b.Shuffle, number: reducer / pageOffsets}
}

// openOutput opens the data before the index. Spark replaces them in the other order, so new data never gets an old index.
func (s *Store) openOutput(ctx context.Context, e *Executor, b wire.Block) (x Extent, err error) {
	if b.From < 0 || b.To < b.From {
		return x, wire.OutOfBounds.Errorf("No reducers are from %d to %d", b.From, b.To)
	}
	var data ports.AppFile
	p, cached := s.pages.Get(keyOf(e, b, b.From))
	if cached {
		data = p.data
	} else {
		data = e.file(outputName(b, "data"))
	}
	file, now, dataErr := s.openCurrent(ctx, data)
	if dataErr != nil && !errors.Is(dataErr, fs.ErrNotExist) {
		return x, e.unreadable(outputName(b, "data"), dataErr)
	}
	r := indexReader{store: s, executor: e, block: b, data: data, now: now, last: p, number: b.From / pageOffsets}
	start, end := r.offset(ctx, b.From), r.offset(ctx, b.To)
	x = Extent{File: file, Offset: start, Size: end - start}
	switch {
	case r.err != nil:
		err = r.err
	case start < 0 || end < start:
		err = e.unreadable(outputName(b, "index"), fmt.Errorf("it has the offset %d before %d", start, end))
	case dataErr != nil && end > 0:
		err = e.unreadable(outputName(b, "data"), dataErr)
	case end > now.size:
		err = e.unreadable(outputName(b, "data"), fmt.Errorf("it has %d bytes, and its index says that the block ends at %d", now.size, end))
	default:
		return x, nil
	}
	x.Release()
	s.files.Forget(data)
	return Extent{}, err
}

// indexReader looks up offsets for the data as it is now. It yields zeros after its first fault.
type indexReader struct {
	store    *Store
	executor *Executor
	block    wire.Block
	data     ports.AppFile
	// now is zero if there is no data.
	now stamp

	last   *page
	number int32
	err    error
}

func (r *indexReader) offset(ctx context.Context, reducer int32) int64 {
	if r.err != nil {
		return 0
	}
	key := keyOf(r.executor, r.block, reducer)
	if key.number != r.number {
		r.last, _ = r.store.pages.Get(key)
		r.number = key.number
	}
	at := int(reducer%pageOffsets) * offsetSize
	if r.last == nil || r.last.of != r.now || at+offsetSize > len(r.last.offsets) {
		if r.last, r.err = r.read(ctx, key); r.err != nil {
			return 0
		}
	}
	if at+offsetSize > len(r.last.offsets) {
		r.err = wire.OutOfBounds.Errorf("%s has no offset number %d", outputName(r.block, "index"), reducer)
		return 0
	}
	return int64(binary.BigEndian.Uint64(r.last.offsets[at:]))
}

func (r *indexReader) read(ctx context.Context, key pageKey) (*page, error) {
	name := outputName(r.block, "index")
	offsets, err := r.store.readPart(ctx, r.executor.file(name), int64(key.number)*pageOffsets*offsetSize, pageOffsets*offsetSize)
	if err != nil {
		return nil, r.executor.unreadable(name, err)
	}
	p := &page{data: r.data, of: r.now, offsets: offsets}
	if r.now != (stamp{}) {
		r.store.pages.Add(key, p, len(offsets)+len(r.data.Path)+pageOverhead)
	}
	return p, nil
}

// readPart returns as much of a range as a file has.
func (s *Store) readPart(ctx context.Context, name ports.AppFile, offset, size int64) ([]byte, error) {
	file, err := s.source.OpenAppFile(ctx, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	part := make([]byte, max(0, min(size, info.Size()-offset)))
	_, err = io.ReadFull(io.NewSectionReader(file, offset, size), part)
	return part, err
}

package shuffle

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"bobbin/ports"
)

const (
	recordSize   = 3 * 8
	checksumSize = 8
	maxReducers  = 1 << 20
	maxIndexSize = maxReducers*recordSize + checksumSize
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

// index returns that of a map's data. An attempt's output never changes, so none goes stale in the cache.
func (s *Server) index(ctx context.Context, output ports.AppFile) (index, error) {
	if x, found := s.indexes.Get(output); found {
		return x, nil
	}
	x, err := s.readIndex(ctx, output)
	if err == nil {
		output.Path = strings.Clone(output.Path) // or it could pin a whole request
		s.indexes.Add(output, x, len(x)+len(output.Path))
	}
	return x, err
}

func (s *Server) readIndex(ctx context.Context, output ports.AppFile) (index, error) {
	data, err := s.files.Open(ctx, output)
	if err != nil {
		return nil, err
	}
	defer data.Release()
	output.Path += ".index"
	file, err := s.node.Files.OpenAppFile(ctx, output)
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
		return nil, fmt.Errorf("%s is for more than %d reducers", output.Path, maxReducers)
	}
	if err := s.reading.Acquire(ctx, size); err != nil {
		return nil, err
	}
	defer s.reading.Release(size)
	content := make([]byte, size)
	var x index
	if _, err = io.ReadFull(file, content); err == nil {
		x, err = parseIndex(content, dataInfo.Size())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", output.Path, err)
	}
	return x, nil
}

package archive

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"
)

const (
	tarBlock = 512

	// typeSolarisHeader is the forerunner of pax's extended header.
	typeSolarisHeader = 'X'
	maxExtendedHeader = 1 << 20
)

// tarReader takes for an archive's end what GNU tar does: one block of zeros, or the stream's own end between entries.
type tarReader struct {
	*tar.Reader
	stream *tarStream
}

func newTarReader(source io.Reader) tarReader {
	stream := &tarStream{source: source}
	return tarReader{Reader: tar.NewReader(stream), stream: stream}
}

// next returns io.EOF only at a sound end.
func (r tarReader) next() (*tar.Header, error) {
	header, err := r.nextHeader()
	if err != nil || header.Typeflag != typeSolarisHeader {
		return header, err
	}
	records, err := io.ReadAll(io.LimitReader(r, maxExtendedHeader))
	if err != nil {
		return nil, err
	}
	if header, err = r.nextHeader(); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	return header, applyNames(header, string(records))
}

func (r tarReader) nextHeader() (*tar.Header, error) {
	if _, err := io.Copy(io.Discard, r); err != nil {
		return nil, err
	}
	s := r.stream
	s.boundary, s.zeros = (s.offset+tarBlock-1)/tarBlock*tarBlock, 0
	header, err := r.Next()
	switch {
	case err == nil:
		return header, nil
	case s.zeros >= tarBlock, s.offset > 0 && s.offset == s.boundary+s.zeros:
		return nil, io.EOF // if the stream has failed, it says so again when it is read to its end
	case errors.Is(err, io.EOF):
		return nil, io.ErrUnexpectedEOF
	default:
		return nil, err
	}
}

// applyNames takes a header's names from records of the form "LENGTH KEY=VALUE\n".
func applyNames(header *tar.Header, records string) error {
	values := map[string]string{}
	for records != "" {
		digits, _, _ := strings.Cut(records, " ")
		length, err := strconv.Atoi(digits)
		if err != nil || length < len(digits)+2 || length > len(records) {
			return tar.ErrHeader
		}
		key, value, _ := strings.Cut(records[len(digits)+1:length-1], "=")
		values[key], records = value, records[length:]
	}
	header.Name, header.Linkname = cmp.Or(values["path"], header.Name), cmp.Or(values["linkpath"], header.Linkname)
	return nil
}

// tarStream keeps what tells an archive's end from a cut, and a tar from another file.
type tarStream struct {
	source io.Reader
	offset int64
	// head is the first block.
	head []byte
	// boundary is where the latest header begins, and zeros is how many follow that.
	boundary, zeros int64
}

func (s *tarStream) Read(p []byte) (int, error) {
	n, err := s.source.Read(p)
	s.head = append(s.head, p[:min(n, tarBlock-len(s.head))]...)
	if from := s.boundary + s.zeros - s.offset; from >= 0 && from < int64(n) {
		s.zeros += int64(n) - from - int64(len(bytes.TrimLeft(p[from:n], "\x00")))
	}
	s.offset += int64(n)
	return n, err
}

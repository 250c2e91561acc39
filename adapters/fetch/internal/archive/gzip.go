package archive

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// gzipMagic includes the method, deflate, which is the only one.
const gzipMagic = "\x1f\x8b\x08"

// decompressed returns what raw holds: its gzip members' contents, or else itself.
func decompressed(raw *bufio.Reader) (io.Reader, error) {
	if !atGzipMember(raw) {
		return raw, nil
	}
	m := &gzipMembers{raw: raw}
	return m, m.next()
}

func atGzipMember(raw *bufio.Reader) bool {
	magic, err := raw.Peek(len(gzipMagic))
	return err == nil && string(magic) == gzipMagic
}

// gzipMembers reads concatenated members. Unlike [gzip.Reader] it stops at the
// padding that bsdtar and tape-minded tools put after the last.
type gzipMembers struct {
	raw    *bufio.Reader
	member gzip.Reader
}

func (m *gzipMembers) next() error {
	err := m.member.Reset(m.raw)
	m.member.Multistream(false)
	return err
}

func (m *gzipMembers) Read(p []byte) (int, error) {
	n, err := m.member.Read(p)
	if errors.Is(err, io.EOF) && atGzipMember(m.raw) {
		err = m.next()
	}
	return n, err
}

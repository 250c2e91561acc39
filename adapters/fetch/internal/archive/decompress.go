package archive

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"

	"bobbin/adapters/fetch/internal/lzw"
)

// gzipMagic includes the method, deflate, which is the only one.
const gzipMagic = "\x1f\x8b\x08"

// decompressed returns what "gzip -d" makes of raw, or else raw itself. That takes a zip for its first entry.
func decompressed(raw *bufio.Reader) (io.Reader, error) {
	switch {
	case begins(raw, gzipMagic):
		m := &gzipMembers{raw: raw}
		return m, m.next()
	case begins(raw, lzw.Magic):
		return lzw.NewReader(raw)
	case begins(raw, localSignature):
		_, content, err := (&zipStream{in: raw}).next()
		return content, err
	default:
		return raw, nil
	}
}

func begins(stream *bufio.Reader, magic string) bool {
	head, _ := stream.Peek(len(magic)) // the next read meets a failure again
	return string(head) == magic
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
	if errors.Is(err, io.EOF) && begins(m.raw, gzipMagic) {
		err = m.next()
	}
	return n, err
}

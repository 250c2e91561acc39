package dfs

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"regexp"
	"slices"

	"bobbin/adapters/internal/sasl"
)

// maxOffer is far above a DataNode's challenge, or its complaint.
const maxOffer = 64 << 10

var offeredLevels = regexp.MustCompile(`qop="([^"]*)"`)

// choosyConn sorts the levels in a DataNode's first message by our preference, since the library
// takes the first. DIGEST-MD5 signs the level that is chosen, and not the offer.
type choosyConn struct {
	net.Conn
	preferred []sasl.Protection
	stream    io.Reader // nil before the first message
}

func (c *choosyConn) Read(p []byte) (int, error) {
	if c.stream == nil {
		offer, err := c.readOffer()
		if err != nil {
			return 0, err
		}
		c.stream = io.MultiReader(bytes.NewReader(offer), c.Conn)
	}
	return c.stream.Read(p)
}

// readOffer can buffer, since a DataNode sends nothing more before it is answered.
func (c *choosyConn) readOffer() ([]byte, error) {
	buffered := bufio.NewReader(c.Conn)
	size, err := binary.ReadUvarint(buffered)
	if err != nil {
		return nil, err
	}
	if size > maxOffer {
		return nil, errors.New("the DataNode does not begin a SASL handshake")
	}
	message := make([]byte, size)
	if _, err := io.ReadFull(buffered, message); err != nil {
		return nil, err
	}
	match := offeredLevels.FindSubmatch(message)
	if match == nil {
		return nil, errors.New("the DataNode offers no protection; its dfs.data.transfer.protection or dfs.encrypt.data.transfer differs from this node's")
	}
	levels := bytes.Split(bytes.Clone(match[1]), []byte(","))
	slices.SortStableFunc(levels, func(a, b []byte) int { return c.rank(a) - c.rank(b) })
	if c.rank(levels[0]) == len(c.preferred) {
		return nil, errors.New("the DataNode offers no protection that dfs.data.transfer.protection allows")
	}
	copy(match[1], bytes.Join(levels, []byte(",")))
	return append(binary.AppendUvarint(nil, size), message...), nil
}

func (c *choosyConn) rank(level []byte) int {
	if i := slices.Index(c.preferred, sasl.Protection(level)); i >= 0 {
		return i
	}
	return len(c.preferred)
}

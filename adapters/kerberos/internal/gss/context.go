package gss

import (
	"bytes"
	"crypto/hmac"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"

	"bobbin/adapters/kerberos/internal/krb"
)

// A wrap token's header is its kind, flags, a filler, the count of extra bytes, a rotation and a sequence number.
const (
	headerSize     = 16
	extraOffset    = 4
	rotationOffset = 6
	sequenceOffset = 8

	byAcceptor        = 1
	isSealed          = 2
	byAcceptorsSubkey = 4

	// maxOverhead is two headers, a confounder and the longest checksum.
	maxOverhead = 2*headerSize + 16 + 24
)

// errDamaged is the one answer to every fault, so that it tells a forger nothing.
var errDamaged = errors.New("a protected message was altered, replayed or lost")

// Context protects an initiator's messages. One Wrap and one Unwrap may run at the same time.
type Context struct {
	key            types.EncryptionKey
	keyFlag        byte
	sent, received uint64
}

func (c *Context) header(flags byte, sealed bool, sequence uint64) []byte {
	if sealed {
		flags |= isSealed
	}
	return binary.BigEndian.AppendUint64([]byte{5, 4, flags | c.keyFlag, 0xff, 0, 0, 0, 0}, sequence)
}

// Wrap signs a message, and encrypts it if sealed is set.
func (c *Context) Wrap(message []byte, sealed bool) ([]byte, error) {
	cipher, err := crypto.GetEtype(c.key.KeyType)
	if err != nil {
		return nil, err
	}
	header := c.header(0, sealed, c.sent)
	c.sent++
	covered := slices.Concat(message, header)
	if sealed {
		_, body, err := cipher.EncryptMessage(c.key.KeyValue, covered, keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, body...), err
	}
	sum, err := cipher.GetChecksumHash(c.key.KeyValue, covered, keyusage.GSSAPI_INITIATOR_SEAL)
	binary.BigEndian.PutUint16(header[extraOffset:], uint16(len(sum)))
	return slices.Concat(header, message, sum), err
}

// Unwrap takes only the acceptor's next message, and reports whether it was encrypted.
func (c *Context) Unwrap(token []byte) (message []byte, sealed bool, err error) {
	if len(token) <= headerSize {
		return nil, false, errDamaged
	}
	sealed = token[2]&isSealed != 0
	want, body := c.header(byAcceptor, sealed, c.received), token[headerSize:]
	if !bytes.Equal(token[:extraOffset], want[:extraOffset]) || !bytes.Equal(token[sequenceOffset:headerSize], want[sequenceOffset:]) {
		return nil, false, errDamaged
	}
	extra, rotation := int(binary.BigEndian.Uint16(token[extraOffset:])), int(binary.BigEndian.Uint16(token[rotationOffset:]))%len(body)
	body = slices.Concat(body[rotation:], body[:rotation])
	open := c.verify
	if sealed {
		open = c.decrypt
	}
	message, ok := open(body, want, extra)
	if !ok {
		return nil, false, errDamaged
	}
	c.received++
	return message, sealed, nil
}

// decrypt opens a message, a filler of extra bytes and a copy of the header.
func (c *Context) decrypt(body, header []byte, extra int) ([]byte, bool) {
	binary.BigEndian.PutUint16(header[extraOffset:], uint16(extra))
	plain, err := krb.Decrypt(body, c.key, keyusage.GSSAPI_ACCEPTOR_SEAL)
	if err != nil || len(plain) < extra+headerSize || !bytes.HasSuffix(plain, header) {
		return nil, false
	}
	return plain[:len(plain)-extra-headerSize], true
}

// verify checks a message that is followed by a checksum of extra bytes.
func (c *Context) verify(body, header []byte, extra int) ([]byte, bool) {
	cipher, err := crypto.GetEtype(c.key.KeyType)
	if err != nil || len(body) < extra {
		return nil, false
	}
	message, sum := body[:len(body)-extra], body[len(body)-extra:]
	want, err := cipher.GetChecksumHash(c.key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_ACCEPTOR_SEAL)
	return message, err == nil && hmac.Equal(sum, want)
}

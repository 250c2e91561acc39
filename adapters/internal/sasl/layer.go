package sasl

import (
	"bytes"
	"crypto/cipher"
	"crypto/des"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rc4"
	"encoding/binary"
	"errors"
	"slices"
)

// A wrapped message is: message, padding, MAC, trailer. Privacy adds the padding
// and encrypts all but the trailer, which is a type and a sequence number.
const (
	macSize     = 10
	trailerSize = 6
	messageType = 1
)

// The directions, as the RFC's key derivation spells them.
const (
	clientToServer = "client-to-server"
	serverToClient = "server-to-client"
)

// errDamaged is the one answer to every fault, so that it tells a forger nothing.
var errDamaged = errors.New("a protected message was altered, replayed or lost")

type digestLayer struct {
	out, in    flow
	maxMessage int
}

// flow is one direction of a layer.
type flow struct {
	signingKey []byte
	sequence   uint32
	cipher     cipher.BlockMode // nil without privacy; it chains from one message to the next
	stream     cipher.Stream    // takes its place, and needs no padding
}

// layer returns the agreed protection, or nil if there is none.
func (s *session) layer(out, in string, peerMaxBuf int) Layer {
	if s.protection == Authentication {
		return nil
	}
	return &digestLayer{
		out:        s.flow(out, cipher.NewCBCEncrypter),
		in:         s.flow(in, cipher.NewCBCDecrypter),
		maxMessage: peerMaxBuf - des.BlockSize - macSize - trailerSize,
	}
}

func (s *session) flow(direction string, mode func(cipher.Block, []byte) cipher.BlockMode) flow {
	f := flow{signingKey: hashOf(string(s.secret) + "Digest session key to " + direction + " signing key magic constant")}
	if s.protection == Privacy {
		key := hashOf(string(s.secret) + "Digest H(A1) to " + direction + " sealing key magic constant")
		if s.streams {
			f.stream, _ = rc4.NewCipher(key) // fails only for a key of another length
			return f
		}
		first, second := desKey(key[:7]), desKey(key[7:14])
		block, _ := des.NewTripleDESCipher(slices.Concat(first, second, first)) // fails only for a key of another length
		f.cipher = mode(block, key[8:])
	}
	return f
}

// desKey spreads 56 bits over eight bytes. DES ignores the lowest bit of each.
func desKey(seven []byte) []byte {
	bits := binary.BigEndian.Uint64(append([]byte{0}, seven...))
	key := make([]byte, 8)
	for i := range key {
		key[i] = byte(bits>>(49-7*i)&0x7f) << 1
	}
	return key
}

// sign returns the MAC and trailer of the flow's next message.
func (f *flow) sign(message []byte) (mac, trailer []byte) {
	sequence := binary.BigEndian.AppendUint32(nil, f.sequence)
	f.sequence++
	h := hmac.New(md5.New, f.signingKey)
	h.Write(sequence)
	h.Write(message)
	return h.Sum(nil)[:macSize], append([]byte{0, messageType}, sequence...)
}

// padding returns what must follow a message of the given length.
func (f *flow) padding(length int) []byte {
	if f.cipher == nil {
		return nil
	}
	count := des.BlockSize - (length+macSize)%des.BlockSize
	return bytes.Repeat([]byte{byte(count)}, count)
}

func (l *digestLayer) MaxMessage() int { return l.maxMessage }

func (l *digestLayer) Wrap(message []byte) ([]byte, error) {
	mac, trailer := l.out.sign(message)
	wrapped := slices.Concat(message, l.out.padding(len(message)), mac, trailer)
	if sealed := wrapped[:len(wrapped)-trailerSize]; l.out.cipher != nil {
		l.out.cipher.CryptBlocks(sealed, sealed)
	} else if l.out.stream != nil {
		l.out.stream.XORKeyStream(sealed, sealed)
	}
	return wrapped, nil
}

func (l *digestLayer) Unwrap(wrapped []byte) ([]byte, error) {
	length := len(wrapped) - macSize - trailerSize
	if length < 0 {
		return nil, errDamaged
	}
	plain := slices.Clone(wrapped)
	if sealed := plain[:len(plain)-trailerSize]; l.in.stream != nil {
		l.in.stream.XORKeyStream(sealed, sealed)
	} else if l.in.cipher != nil {
		if len(sealed)%des.BlockSize != 0 {
			return nil, errDamaged
		}
		l.in.cipher.CryptBlocks(sealed, sealed)
		// Bad padding is found by the same comparison as a bad MAC.
		length -= min(int(plain[length-1]), des.BlockSize, length)
	}
	message := plain[:length]
	mac, trailer := l.in.sign(message)
	if !hmac.Equal(plain[length:], slices.Concat(l.in.padding(length), mac, trailer)) {
		return nil, errDamaged
	}
	return message, nil
}

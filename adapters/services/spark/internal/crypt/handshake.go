// Package crypt has the server's side of Spark's two ways to prove a secret, SASL and the AES handshake, and the ciphers that follow them.
package crypt

import (
	"bufio"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"bobbin/adapters/services/spark/internal/wire"
)

// Layer encrypts a connection. It reads what the client has sent, in the clear.
type Layer interface {
	io.Reader
	// Seal appends what to send in the place of some bytes.
	Seal(out, plain []byte) []byte
}

// The ciphers, by their names in Java.
const (
	CTR = "AES/CTR/NoPadding"
	GCM = "AES/GCM/NoPadding"
)

// Suite says how the keys of a handshake are derived and used.
type Suite struct {
	// Version is 1 or 2.
	Version int
	Cipher  string
}

func (s Suite) String() string { return fmt.Sprintf("version %d with %s", s.Version, s.Cipher) }

const shortKey = 16

// Agreement is the outcome of an AES handshake.
type Agreement struct{ shared, transcript []byte }

// Answer checks that a client's share was sealed under the secret, and returns the server's.
func Answer(theirs wire.KeyShare, secret []byte) (wire.KeyShare, Agreement, error) {
	aead, associated := shareCipher(theirs, secret, nil)
	opened, err := aead.Open(nil, nil, theirs.Sealed, associated)
	if err != nil {
		return wire.KeyShare{}, Agreement{}, errors.New("its key is not sealed under the application's secret")
	}
	public, publicErr := ecdh.X25519().NewPublicKey(opened)
	private, privateErr := ecdh.X25519().GenerateKey(rand.Reader)
	if err := errors.Join(publicErr, privateErr); err != nil {
		return wire.KeyShare{}, Agreement{}, err
	}
	shared, err := private.ECDH(public)

	ours := wire.KeyShare{App: theirs.App, Salt: random(shortKey)}
	aead, associated = shareCipher(ours, secret, theirs.Bytes())
	ours.Sealed = aead.Seal(nil, nil, private.PublicKey().Bytes(), associated)
	return ours, Agreement{shared: shared, transcript: slices.Concat(theirs.Bytes(), ours.Bytes())}, err
}

// shareCipher returns what seals a share, which follows the messages of a transcript, and the data that it vouches for.
func shareCipher(share wire.KeyShare, secret, transcript []byte) (cipher.AEAD, []byte) {
	associated := slices.Concat([]byte(share.App), share.Salt, transcript)
	aead, _ := cipher.NewGCMWithRandomNonce(newAES(derive(secret, share.Salt, string(associated), shortKey))) // fails only for another cipher
	return aead, associated
}

// Begin waits for the client's first request, and returns the suite that it is in.
// The handshake does not name one, but each begins with a length that is plausible in no other.
func (a Agreement) Begin(in *bufio.Reader) (Layer, Suite, error) {
	first, err := in.Peek(wire.LengthSize + 1)
	if err != nil {
		return nil, Suite{}, err
	}
	for i, key := range [][]byte{a.shared, a.derive("derivedKey")} {
		if beginsGCM(first, key) {
			return &gcmLayer{in: in, key: key}, Suite{Version: i + 1, Cipher: GCM}, nil
		}
		clientIV, serverIV := a.derive("outputIv"), a.derive("inputIv")
		if beginsCTR(first, key, clientIV) {
			return newCTRLayer(in, key, clientIV, serverIV), Suite{Version: i + 1, Cipher: CTR}, nil
		}
	}
	return nil, Suite{}, errors.New("what follows the AES handshake is in no known cipher")
}

func (a Agreement) derive(purpose string) []byte {
	return derive(a.shared, a.transcript, purpose, shortKey)
}

func derive(secret, salt []byte, info string, size int) []byte {
	key, _ := hkdf.Key(sha256.New, secret, salt, info, size) // fails only for thousands of bytes
	return key
}

func newAES(key []byte) cipher.Block {
	block, _ := aes.NewCipher(key) // fails only for a key of another length
	return block
}

func random(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.Read(content) // it cannot fail
	return content
}

// isPlausible holds for every length that Spark sends, and for one in 2³³ random ones.
func isPlausible(length uint64) bool { return length < 1<<31 }

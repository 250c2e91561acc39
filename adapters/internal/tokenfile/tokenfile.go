// Package tokenfile reads Hadoop's token storage files, and picks the tokens for a service.
// No error or printed value of it holds a password.
package tokenfile

import (
	"bytes"
	"encoding/base64"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	writableHeader = "HDTS\x00"
	protobufHeader = "HDTS\x01"
)

// maxEntries bounds the tokens and the secret keys, of which two bytes can stand for a hundred.
const maxEntries = 10_000

var errMalformed = fmt.Errorf("the credentials are not a Hadoop token storage file with at most %d tokens and keys", maxEntries)

// Token is one of Hadoop's tokens.
type Token struct {
	Identifier, Password []byte
	Kind, Service        string
}

// String leaves out the secret.
func (t Token) String() string { return t.Kind + " for " + t.Service }

// URLString returns the token as WebHDFS takes it, password and all.
func (t Token) URLString() string {
	var encoded []byte
	for _, field := range [][]byte{t.Identifier, t.Password, []byte(t.Kind), []byte(t.Service)} {
		encoded = append(appendCount(encoded, len(field)), field...)
	}
	return base64.RawURLEncoding.EncodeToString(encoded)
}

// Parse returns the tokens in a file of either format. An empty file has none.
func Parse(file []byte) ([]Token, error) {
	if rest, found := bytes.CutPrefix(file, []byte(writableHeader)); found {
		return parseWritable(rest)
	}
	if rest, found := bytes.CutPrefix(file, []byte(protobufHeader)); found {
		return parseProtobuf(rest)
	}
	if len(file) > 0 {
		return nil, errMalformed
	}
	return nil, nil
}

// parseProtobuf walks a CredentialsProto, whose first field repeats pairs of an alias and a token.
func parseProtobuf(delimited []byte) (tokens []Token, _ error) {
	encoded, size := protowire.ConsumeBytes(delimited)
	credentials, ok := bytesFields(encoded)
	if size < 0 || !ok {
		return nil, errMalformed
	}
	for _, entry := range credentials[1] {
		pair, pairOK := bytesFields(entry)
		token, tokenOK := bytesFields(pair.first(2))
		if !pairOK || !tokenOK {
			return nil, errMalformed
		}
		tokens = append(tokens, Token{Identifier: token.first(1), Password: token.first(2), Kind: string(token.first(3)), Service: string(token.first(4))})
	}
	return tokens, nil
}

type fields map[protowire.Number][][]byte

func (f fields) first(number protowire.Number) []byte {
	if len(f[number]) == 0 {
		return nil
	}
	return f[number][0]
}

// bytesFields returns those of a message's fields that have a length.
func bytesFields(message []byte) (found fields, ok bool) {
	found = fields{}
	for count := 0; len(message) > 0; count++ {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 || count == maxEntries {
			return nil, false
		}
		if kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tagSize:])
			found[number] = append(found[number], value)
		}
		message = message[size:]
	}
	return found, true
}

func parseWritable(encoded []byte) (tokens []Token, _ error) {
	r := writableReader{rest: encoded}
	for left := r.entries(); left > 0 && !r.broken; left-- {
		r.field() // the alias
		tokens = append(tokens, Token{Identifier: r.field(), Password: r.field(), Kind: string(r.field()), Service: string(r.field())})
	}
	if r.broken {
		return nil, errMalformed
	}
	return tokens, nil
}

type writableReader struct {
	rest   []byte
	broken bool
	// announced is how many tokens and keys it has been told of.
	announced int
}

// entries reads the length of a list.
func (r *writableReader) entries() int {
	count := r.count()
	if r.announced += count; r.announced > maxEntries {
		r.broken = true
		return 0
	}
	return count
}

func (r *writableReader) take(n int) (taken []byte) {
	if n > len(r.rest) {
		r.broken = true
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *writableReader) field() []byte { return r.take(r.count()) }

// A VInt above 127 is this byte less the number of bytes that follow.
const countMarker = 0x90

func (r *writableReader) count() (n int) {
	first := r.take(1)
	switch {
	case r.broken:
		return 0
	case first[0] < 0x80:
		return int(first[0])
	case first[0] >= countMarker || first[0] < countMarker-4: // negative, or beyond 32 bits
		r.broken = true
		return 0
	}
	for _, b := range r.take(countMarker - int(first[0])) {
		n = n<<8 | int(b)
	}
	return n
}

func appendCount(to []byte, n int) []byte {
	if n < 0x80 {
		return append(to, byte(n))
	}
	var digits []byte
	for ; n > 0; n >>= 8 {
		digits = append([]byte{byte(n)}, digits...)
	}
	return append(append(to, byte(countMarker-len(digits))), digits...)
}

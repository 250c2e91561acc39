// Package tokenfile reads Hadoop's token storage files, and picks the tokens for a service.
// No error or printed value of it holds a password.
package tokenfile

import (
	"bytes"
	"encoding/base64"
	"fmt"

	"bobbin/adapters/internal/writable"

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
		encoded = writable.AppendField(encoded, field)
	}
	return base64.RawURLEncoding.EncodeToString(encoded)
}

// Parse returns the tokens in a file of either format. An empty file has none.
func Parse(file []byte) ([]Token, error) {
	tokens, _, err := parse(file)
	return tokens, err
}

func parse(file []byte) ([]Token, map[string][]byte, error) {
	if rest, found := bytes.CutPrefix(file, []byte(writableHeader)); found {
		return parseWritable(rest)
	}
	if rest, found := bytes.CutPrefix(file, []byte(protobufHeader)); found {
		return parseProtobuf(rest)
	}
	if len(file) > 0 {
		return nil, nil, errMalformed
	}
	return nil, nil, nil
}

// parseProtobuf walks a CredentialsProto. Its first field repeats pairs of an alias and a token, and its second of an alias and a key.
func parseProtobuf(delimited []byte) (tokens []Token, secrets map[string][]byte, _ error) {
	encoded, size := protowire.ConsumeBytes(delimited)
	credentials, sound := bytesFields(encoded)
	for _, entry := range credentials[1] {
		pair, pairOK := bytesFields(entry)
		token, tokenOK := bytesFields(pair.first(2))
		sound = sound && pairOK && tokenOK
		tokens = append(tokens, Token{Identifier: token.first(1), Password: token.first(2), Kind: string(token.first(3)), Service: string(token.first(4))})
	}
	secrets = map[string][]byte{}
	for _, entry := range credentials[2] {
		pair, pairOK := bytesFields(entry)
		sound = sound && pairOK
		secrets[string(pair.first(1))] = pair.first(3)
	}
	if size < 0 || !sound {
		return nil, nil, errMalformed
	}
	return tokens, secrets, nil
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

func parseWritable(encoded []byte) (tokens []Token, secrets map[string][]byte, _ error) {
	r := writable.Reader{Rest: encoded}
	announced := 0
	entries := func() int {
		count := r.Count()
		announced += count
		r.Broken = r.Broken || announced > maxEntries
		return count
	}
	for left := entries(); left > 0 && !r.Broken; left-- {
		r.Field() // the alias
		tokens = append(tokens, Token{Identifier: r.Field(), Password: r.Field(), Kind: string(r.Field()), Service: string(r.Field())})
	}
	secrets = map[string][]byte{}
	for left := entries(); left > 0 && !r.Broken; left-- {
		alias := string(r.Field())
		secrets[alias] = r.Field()
	}
	if r.Broken {
		return nil, nil, errMalformed
	}
	return tokens, secrets, nil
}

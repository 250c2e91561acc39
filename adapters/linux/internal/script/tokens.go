package script

import (
	"bytes"
	"errors"
)

// TokenFile is the name of a container's credentials, in the working directory.
const TokenFile = "container_tokens"

const (
	writableHeader = "HDTS\x00"
	protobufHeader = "HDTS\x01"
)

// Tokens returns the token file's content. Hadoop reads both formats, so neither is converted.
func Tokens(credentials []byte) ([]byte, error) {
	switch {
	case len(credentials) == 0:
		return []byte(writableHeader + "\x00\x00"), nil // no tokens, and no secrets
	case bytes.HasPrefix(credentials, []byte(writableHeader)), bytes.HasPrefix(credentials, []byte(protobufHeader)):
		return credentials, nil
	default:
		return nil, errors.New("its credentials are not a Hadoop token storage file")
	}
}

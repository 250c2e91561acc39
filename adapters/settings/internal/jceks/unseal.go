package jceks

import (
	"bytes"
	"crypto/cipher"
	"crypto/des"
	"crypto/md5"
	"encoding/asn1"
	"errors"
	"slices"

	"bobbin/adapters/internal/javaser"
)

// mostRounds is Java's own bound.
const mostRounds = 5_000_000

// unseal undoes Java's PBEWithMD5AndTripleDES, and returns the bytes of the key within.
func unseal(sealed any, password string) ([]byte, error) {
	var recipe struct {
		Salt   []byte
		Rounds int
	}
	content := javaser.Get[[]byte](sealed, "encryptedContent")
	_, err := asn1.Unmarshal(javaser.Get[[]byte](sealed, "encodedParams"), &recipe)
	if err != nil || len(recipe.Salt) != 8 || recipe.Rounds < 1 || recipe.Rounds > mostRounds || len(content)%des.BlockSize != 0 {
		return nil, errors.New("it is not sealed as Java seals a secret")
	}
	first, second := slices.Clone(recipe.Salt[:4]), recipe.Salt[4:]
	if bytes.Equal(first, second) {
		slices.Reverse(first)
	}
	derived := append(stretch(first, password, recipe.Rounds), stretch(second, password, recipe.Rounds)...)
	block, err := des.NewTripleDESCipher(derived[:24])
	if err != nil {
		return nil, err
	}
	plain := make([]byte, len(content))
	cipher.NewCBCDecrypter(block, derived[24:]).CryptBlocks(plain, content)
	key, _, err := javaser.Unmarshal(plain) // which leaves the padding
	if err != nil {
		return nil, errors.New("it has another password than its store")
	}
	return javaser.Get[[]byte](key, "key"), nil
}

func stretch(salt []byte, password string, rounds int) []byte {
	state := slices.Clone(salt)
	for range rounds {
		sum := md5.Sum(append(state, password...))
		state = append(state[:0], sum[:]...)
	}
	return state
}

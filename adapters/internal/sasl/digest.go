package sasl

import (
	"crypto/md5"
	"crypto/subtle"
	"encoding/hex"
	"strings"
)

const (
	// firstUse is the only nonce count there is, since no nonce is used twice.
	firstUse = "00000001"
	// cipherName is the cipher that the JDK prefers, and the only one that every peer must have.
	cipherName = "3des"
	// streamCipherName is for a client whose server offers nothing better, as a DataNode may.
	streamCipherName = "rc4"
)

// Service is the name that both sides give the server. Its Host is also the realm.
type Service struct {
	Protocol string
	Host     string
}

func (s Service) uri() string { return s.Protocol + "/" + s.Host }

// session is what both sides know once the client has answered the challenge.
type session struct {
	service     Service
	protection  Protection
	streams     bool // the cipher is the second of those
	nonce       string
	clientNonce string
	secret      []byte // H(A1) in the RFC
}

func (s *session) deriveSecret(username, password string) {
	account := hashOf(username, s.service.Host, password)
	s.secret = hashOf(string(account), s.nonce, s.clientNonce)
}

func (s *session) clientProof() string { return s.proof("AUTHENTICATE") }

func (s *session) serverProof() string { return s.proof("") }

func (s *session) proof(method string) string {
	request := []string{method, s.service.uri()}
	if s.protection != Authentication {
		request = append(request, strings.Repeat("0", 32))
	}
	return hex.EncodeToString(hashOf(
		hex.EncodeToString(s.secret), s.nonce, firstUse, s.clientNonce,
		string(s.protection), hex.EncodeToString(hashOf(request...)),
	))
}

// hashOf hashes the parts, joined by colons.
func hashOf(parts ...string) []byte {
	sum := md5.Sum([]byte(strings.Join(parts, ":")))
	return sum[:]
}

func sameProof(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

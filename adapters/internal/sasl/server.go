package sasl

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// DigestServer is the server's side of one DIGEST-MD5 authentication.
type DigestServer struct {
	session  session
	accepted []Protection
	password func(username string) (string, error)
	layer    Layer
}

// NewDigestServer accepts any of the protection levels. Step returns an error of password unchanged.
func NewDigestServer(service Service, accepted []Protection, password func(username string) (string, error)) *DigestServer {
	return &DigestServer{session: session{service: service, nonce: rand.Text()}, accepted: accepted, password: password}
}

// Challenge returns the message that opens the exchange.
func (s *DigestServer) Challenge() []byte {
	levels := make([]string, len(s.accepted))
	for i, level := range s.accepted {
		levels[i] = string(level)
	}
	challenge := fmt.Appendf(nil, "realm=%s,nonce=%s,qop=%s,charset=utf-8,algorithm=md5-sess",
		quote(s.session.service.Host), quote(s.session.nonce), quote(strings.Join(levels, ",")))
	if slices.Contains(s.accepted, Privacy) {
		challenge = fmt.Appendf(challenge, ",cipher=%s", quote(cipherName))
	}
	return challenge
}

// Step checks the client's response and returns the server's own proof.
func (s *DigestServer) Step(received []byte) (reply []byte, done bool, err error) {
	response, err := parseDirectives(received)
	if err != nil {
		return nil, false, err
	}
	if err := s.agree(response); err != nil {
		return nil, false, err
	}
	maxBuf, err := response.maxBuf()
	if err != nil {
		return nil, false, err
	}
	password, err := s.password(response["username"])
	if err != nil {
		return nil, false, err
	}
	s.session.deriveSecret(response["username"], password)
	if !sameProof(response["response"], s.session.clientProof()) {
		return nil, false, errors.New("digest response does not prove the password")
	}
	s.layer = s.session.layer(serverToClient, clientToServer, maxBuf)
	return []byte("rspauth=" + s.session.serverProof()), true, nil
}

// agree takes the client's choices into the session, if the challenge allowed them.
func (s *DigestServer) agree(response directives) error {
	s.session.clientNonce = response["cnonce"]
	s.session.protection = Authentication
	if level, given := response["qop"]; given {
		s.session.protection = Protection(level)
	}
	_, impersonates := response["authzid"]
	switch {
	case response["username"] == "" || response["cnonce"] == "":
		return errors.New("digest response lacks a username or cnonce")
	case response["nonce"] != s.session.nonce || response["nc"] != firstUse:
		return errors.New("digest response answers another challenge")
	case response["realm"] != s.session.service.Host || !strings.EqualFold(response["digest-uri"], s.session.service.uri()):
		return errors.New("digest response is meant for another service")
	case impersonates:
		return errors.New("digest response asks to act as another user")
	case !slices.Contains(s.accepted, s.session.protection):
		return fmt.Errorf("digest response asks for a protection other than %v", s.accepted)
	case s.session.protection == Privacy && response["cipher"] != cipherName:
		return errors.New("digest response asks for a cipher other than " + cipherName)
	}
	return nil
}

// Layer implements [Exchange].
func (s *DigestServer) Layer() Layer { return s.layer }

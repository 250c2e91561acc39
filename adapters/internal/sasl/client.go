package sasl

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
)

type digestClient struct {
	session   session
	preferred []Protection
	username  string
	password  string
	layer     Layer
}

// NewDigestClient returns the client's side of one DIGEST-MD5 authentication.
// It picks the first of the protection levels that the server offers.
func NewDigestClient(service Service, preferred []Protection, username, password string) Exchange {
	return &digestClient{
		session:   session{service: service, clientNonce: rand.Text()},
		preferred: preferred,
		username:  username,
		password:  password,
	}
}

func (c *digestClient) Step(received []byte) (reply []byte, done bool, err error) {
	message, err := parseDirectives(received)
	if err != nil {
		return nil, false, err
	}
	if c.session.secret == nil {
		reply, err = c.respond(message)
		return reply, false, err
	}
	if !sameProof(message["rspauth"], c.session.serverProof()) {
		return nil, false, errors.New("the server does not know the password")
	}
	return nil, true, nil
}

func (c *digestClient) respond(challenge directives) ([]byte, error) {
	if challenge["nonce"] == "" || challenge["algorithm"] != "md5-sess" {
		return nil, errors.New("digest challenge lacks a nonce or the algorithm md5-sess")
	}
	if _, given := challenge["qop"]; !given {
		challenge["qop"] = string(Authentication)
	}
	cipher := cipherName
	if !challenge.lists("cipher", cipher) {
		cipher, c.session.streams = streamCipherName, true
	}
	choice := slices.IndexFunc(c.preferred, func(level Protection) bool {
		return challenge.lists("qop", string(level)) && (level != Privacy || challenge.lists("cipher", cipher))
	})
	if choice < 0 {
		return nil, fmt.Errorf("the server offers no protection among %v", c.preferred)
	}
	maxBuf, err := challenge.maxBuf()
	if err != nil {
		return nil, err
	}

	s := &c.session
	s.nonce, s.protection = challenge["nonce"], c.preferred[choice]
	s.deriveSecret(c.username, c.password)
	c.layer = s.layer(clientToServer, serverToClient, maxBuf)
	response := fmt.Appendf(nil, "charset=utf-8,username=%s,realm=%s,nonce=%s,nc=%s,cnonce=%s,digest-uri=%s,response=%s,qop=%s",
		quote(c.username), quote(s.service.Host), quote(s.nonce), firstUse, quote(s.clientNonce),
		quote(s.service.uri()), s.clientProof(), s.protection)
	if s.protection == Privacy {
		response = append(response, ",cipher="+cipher...)
	}
	return response, nil
}

func (c *digestClient) Layer() Layer { return c.layer }

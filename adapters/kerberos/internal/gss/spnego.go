package gss

import (
	"encoding/asn1"
	"errors"

	"bobbin/adapters/kerberos/internal/krb"
)

type proposal struct {
	Mechanisms []asn1.ObjectIdentifier `asn1:"explicit,tag:0"`
	Flags      asn1.BitString          `asn1:"explicit,optional,tag:1"`
	Token      []byte                  `asn1:"explicit,optional,tag:2"`
}

type verdict struct {
	State     asn1.Enumerated       `asn1:"explicit,tag:0"` // zero accepts
	Mechanism asn1.ObjectIdentifier `asn1:"explicit,optional,tag:1"`
	Token     []byte                `asn1:"explicit,optional,tag:2"`
}

const (
	proposalTag = "explicit,tag:0"
	verdictTag  = "explicit,tag:1"
)

// Propose puts an initiator's token into SPNEGO.
func Propose(token []byte) ([]byte, error) {
	inner, err := asn1.MarshalWithParams(proposal{Mechanisms: []asn1.ObjectIdentifier{kerberosOID}, Token: token}, proposalTag)
	if err != nil {
		return nil, err
	}
	return frame(spnegoOID, inner)
}

// ReplyIn returns the acceptor's token in an answer to [Propose].
func ReplyIn(answer []byte) []byte {
	var v verdict
	if _, err := asn1.UnmarshalWithParams(answer, &v, verdictTag); err != nil {
		return answer
	}
	return v.Token
}

// ReadProposal returns the initiator's token, and the function that puts the reply in the same form.
// Hadoop's own clients leave SPNEGO out.
func ReadProposal(received []byte) (token []byte, answer func(reply []byte) ([]byte, error), err error) {
	mechanism, inner, err := unframe(received)
	switch {
	case err != nil:
		return nil, nil, err
	case isKerberos(mechanism):
		return received, func(reply []byte) ([]byte, error) { return reply, nil }, nil
	}
	var p proposal
	if _, err := asn1.UnmarshalWithParams(inner, &p, proposalTag); err != nil || !mechanism.Equal(spnegoOID) {
		return nil, nil, krb.ErrMalformed
	}
	if len(p.Mechanisms) == 0 || !isKerberos(p.Mechanisms[0]) {
		return nil, nil, errors.New("the client prefers a mechanism other than Kerberos; it may have no ticket")
	}
	return p.Token, func(reply []byte) ([]byte, error) {
		return asn1.MarshalWithParams(verdict{Mechanism: p.Mechanisms[0], Token: reply}, verdictTag)
	}, nil
}

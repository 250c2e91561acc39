// Package gss is the Kerberos mechanism of GSS-API (RFC 4121), for AES keys, with the
// two ways that Hadoop carries it: SASL (RFC 4752) and SPNEGO (RFC 4178).
package gss

import (
	"bytes"
	"encoding/asn1"

	"bobbin/adapters/kerberos/internal/krb"
)

var (
	kerberosOID = asn1.ObjectIdentifier{1, 2, 840, 113554, 1, 2, 2}
	// microsoftOID is how Windows misspells it.
	microsoftOID = asn1.ObjectIdentifier{1, 2, 840, 48018, 1, 2, 2}
	spnegoOID    = asn1.ObjectIdentifier{1, 3, 6, 1, 5, 5, 2}
)

// The kinds of token that set a context up.
const (
	requestToken = "\x01\x00"
	replyToken   = "\x02\x00"
)

// An authenticator's checksum carries these flags, after a length and the channel bindings.
const (
	checksumType = 0x8003
	flagsOffset  = 20

	flagMutual    = 2
	flagReplay    = 4
	flagSequence  = 8
	flagPrivacy   = 16
	flagIntegrity = 32
)

// frame puts a mechanism's name before its token.
func frame(mechanism asn1.ObjectIdentifier, inner []byte) ([]byte, error) {
	name, err := asn1.Marshal(mechanism)
	if err != nil {
		return nil, err
	}
	return asn1.Marshal(asn1.RawValue{Class: asn1.ClassApplication, IsCompound: true, Bytes: append(name, inner...)})
}

func unframe(token []byte) (mechanism asn1.ObjectIdentifier, inner []byte, err error) {
	var outer asn1.RawValue
	if _, err = asn1.Unmarshal(token, &outer); err == nil {
		inner, err = asn1.Unmarshal(outer.Bytes, &mechanism)
	}
	if err != nil || outer.Class != asn1.ClassApplication {
		return nil, nil, krb.ErrMalformed
	}
	return mechanism, inner, nil
}

func isKerberos(mechanism asn1.ObjectIdentifier) bool {
	return mechanism.Equal(kerberosOID) || mechanism.Equal(microsoftOID)
}

func encodeToken(kind string, message []byte) ([]byte, error) {
	return frame(kerberosOID, append([]byte(kind), message...))
}

func decodeToken(kind string, token []byte, into interface{ Unmarshal([]byte) error }) error {
	mechanism, inner, err := unframe(token)
	message, found := bytes.CutPrefix(inner, []byte(kind))
	if err != nil || !found || !isKerberos(mechanism) {
		return krb.ErrMalformed
	}
	return krb.Decode(into, message)
}

package ipc

import (
	"encoding/base64"
	"errors"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

const (
	tokenMethod    = "TOKEN"
	tokenMechanism = "DIGEST-MD5"
	tokenServerID  = "default"
)

// TokenVerifier is the [ServerMechanism] for Hadoop's tokens.
type TokenVerifier struct {
	Protection []sasl.Protection
	// Lookup returns a token's owner and password. Its caller is not authenticated yet.
	Lookup func(identifier []byte) (user string, password []byte, err error)
}

// Offer implements [ServerMechanism].
func (v TokenVerifier) Offer() (*pb.SaslAuth, ServerExchange) {
	exchange := &tokenExchange{}
	exchange.DigestServer = sasl.NewDigestServer(sasl.Service{Host: tokenServerID}, v.Protection, func(username string) (string, error) {
		identifier, err := base64.StdEncoding.DecodeString(username)
		if err != nil {
			return "", errors.New("the token's identifier is not base64")
		}
		user, password, err := v.Lookup(identifier)
		exchange.claimed = Caller{User: user, TokenIdentifier: identifier}
		return base64.StdEncoding.EncodeToString(password), err
	})
	return &pb.SaslAuth{
		Method:    new(tokenMethod),
		Mechanism: new(tokenMechanism),
		Protocol:  new(""),
		ServerId:  new(tokenServerID),
		Challenge: exchange.Challenge(),
	}, exchange
}

type tokenExchange struct {
	*sasl.DigestServer
	claimed Caller
}

func (e *tokenExchange) Caller() Caller { return e.claimed }

// Token is the [ClientMechanism] for one of Hadoop's tokens.
type Token struct {
	Identifier []byte
	Password   []byte
	// Protection lists the levels that the client accepts, best first.
	Protection []sasl.Protection
}

// Accept implements [ClientMechanism].
func (t Token) Accept(offer *pb.SaslAuth) (sasl.Exchange, error) {
	if offer.GetMethod() != tokenMethod || offer.GetMechanism() != tokenMechanism {
		return nil, ErrOtherMethod
	}
	service := sasl.Service{Protocol: offer.GetProtocol(), Host: offer.GetServerId()}
	encode := base64.StdEncoding.EncodeToString
	return sasl.NewDigestClient(service, t.Protection, encode(t.Identifier), encode(t.Password)), nil
}

package ipc

import (
	"errors"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

// Caller is who a connection belongs to.
type Caller struct {
	User string
	// TokenIdentifier is set if the caller proved that it holds that token.
	TokenIdentifier []byte
}

// ServerMechanism is a way for a server to authenticate its callers.
type ServerMechanism interface {
	// Offer begins an exchange for one connection, and describes it to the client.
	Offer() (*pb.SaslAuth, ServerExchange)
}

// ServerExchange is an exchange that ends by naming the caller.
// If Step fails with a [*RemoteError], the client sees that class.
type ServerExchange interface {
	sasl.Exchange
	// Caller is valid once Step has reported done.
	Caller() Caller
}

// ErrOtherMethod reports an offer that is meant for another kind of credentials.
var ErrOtherMethod = errors.New("the offer is of another method")

// ClientMechanism is a way for a client to prove who it is.
type ClientMechanism interface {
	// Accept begins an exchange, whose first step is given the offer's challenge.
	// It returns [ErrOtherMethod] to pass over the offer.
	Accept(offer *pb.SaslAuth) (sasl.Exchange, error)
}

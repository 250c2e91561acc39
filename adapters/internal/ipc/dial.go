package ipc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

// ClientOptions say what a client speaks, and as whom.
type ClientOptions struct {
	Protocol Protocol
	// User is who the client claims to be. With a token, leave it empty.
	User string
	// Mechanism, unless nil, must authenticate the connection.
	Mechanism ClientMechanism
	// Fallback, unless empty, is who to claim to be to a server that wants no authentication.
	Fallback string
}

// RefusalError is a handshake that failed for want of credentials or of an agreement, and not by the network.
type RefusalError struct{ error }

// Unwrap returns the cause.
func (e RefusalError) Unwrap() error { return e.error }

// Dial connects and shakes hands. The context bounds only that.
func Dial(ctx context.Context, address string, options ClientOptions) (*Client, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err) // after a cancellation, err is only a symptom
	}
	var id clientID
	rand.Read(id[:])
	l := newLink(conn, id)

	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = greet(l, id, options)
	if !keep() || err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("handshake: %w", cmp.Or(context.Cause(ctx), err))
	}
	return startClient(l, id, options.Protocol), nil
}

func preambleFor(auth byte) []byte { return append([]byte(magic), wireVersion, 0, auth) }

func greet(l *link, id clientID, options ClientOptions) error {
	auth := byte(authNone)
	if options.Mechanism != nil {
		auth = authSASL
	}
	if err := l.write(preambleFor(auth)); err != nil {
		return err
	}
	if options.Mechanism != nil {
		switch simple, err := logIn(l, options); {
		case err != nil:
			return err
		case simple:
			options.User = options.Fallback
		}
	}
	l.limit = maxResponse
	connection := &pb.IPCConnectionContext{Protocol: &options.Protocol.Name}
	if options.User != "" {
		connection.UserInfo = &pb.UserInformation{EffectiveUser: &options.User}
	}
	return l.send(id.header(callContext), connection)
}

// logIn reports whether the server has waived authentication.
func logIn(l *link, options ClientOptions) (simple bool, err error) {
	offers, err := askSASL(l, &pb.RPCSasl{State: pb.RPCSasl_NEGOTIATE.Enum()})
	if err != nil {
		return false, err
	}
	offer, exchange, err := choose(options.Mechanism, offers.GetAuths())
	if err == nil {
		return false, prove(l, offer, exchange)
	}
	waiver := slices.IndexFunc(offers.GetAuths(), func(offer *pb.SaslAuth) bool { return offer.GetMethod() == "SIMPLE" })
	switch waived := offers.GetState() == pb.RPCSasl_SUCCESS; {
	case !waived && waiver < 0:
		return false, RefusalError{err}
	case options.Fallback == "":
		return false, RefusalError{errSimple}
	case waived:
		return true, nil
	default: // which the server does not acknowledge
		return true, l.sendSASL(&pb.RPCSasl{State: pb.RPCSasl_INITIATE.Enum(), Auths: offers.GetAuths()[waiver : waiver+1]})
	}
}

func prove(l *link, offer *pb.SaslAuth, exchange sasl.Exchange) error {
	token, done, err := exchange.Step(offer.GetChallenge())
	offer.Challenge = nil // Java looks for the rest among its offers
	request := &pb.RPCSasl{State: pb.RPCSasl_INITIATE.Enum(), Auths: []*pb.SaslAuth{offer}}
	for err == nil {
		request.Token = append([]byte{}, token...) // Java insists on a token, even an empty one
		var answer *pb.RPCSasl
		if answer, err = askSASL(l, request); err != nil {
			return explain(exchange, err)
		}
		if !done {
			token, done, err = exchange.Step(answer.GetToken())
		}
		if err == nil && answer.GetState() != pb.RPCSasl_CHALLENGE {
			if answer.GetState() != pb.RPCSasl_SUCCESS || !done {
				return RefusalError{fmt.Errorf("the server broke off authentication with %v", answer.GetState())}
			}
			l.layer = exchange.Layer()
			return nil
		}
		request = &pb.RPCSasl{State: pb.RPCSasl_RESPONSE.Enum()}
	}
	return RefusalError{err}
}

// explain lets an exchange add what it knows to the server's refusal, in which Java names no cause.
func explain(exchange sasl.Exchange, err error) error {
	remote, refused := errors.AsType[*RemoteError](err)
	if explainer, able := exchange.(interface{ Refused(error) error }); refused && able && remote.Named("SaslException") {
		return explainer.Refused(err)
	}
	return err
}

func askSASL(l *link, request *pb.RPCSasl) (*pb.RPCSasl, error) {
	if err := l.sendSASL(request); err != nil {
		return nil, err
	}
	return l.receiveSASL()
}

func choose(mechanism ClientMechanism, offers []*pb.SaslAuth) (*pb.SaslAuth, sasl.Exchange, error) {
	var offered []string
	for _, offer := range offers {
		exchange, err := mechanism.Accept(offer)
		if err == nil {
			return offer, exchange, nil
		}
		if !errors.Is(err, ErrOtherMethod) {
			return nil, nil, err
		}
		offered = append(offered, offer.GetMethod()+" by "+offer.GetMechanism())
	}
	return nil, nil, fmt.Errorf("the server offers no authentication that this client can use, only %.60q", offered)
}

// clientID tells a server's retry cache one client from another. It is the client's [side] of a link.
type clientID [16]byte

func (id clientID) header(call int32) *pb.RPCRequestHeader {
	return &pb.RPCRequestHeader{
		RpcKind:  pb.RPCRequestHeader_RPC_PROTOCOL_BUFFER.Enum(),
		RpcOp:    pb.RPCRequestHeader_RPC_FINAL_PACKET.Enum(),
		CallId:   &call,
		ClientId: id[:],
	}
}

func (id clientID) saslHeader() proto.Message { return id.header(callSASL) }

func (clientID) skipSASLHeader(f *frame) error {
	header := &pb.RPCResponseHeader{}
	if err := f.next(header); err != nil {
		return err
	}
	if header.GetStatus() != pb.RPCResponseHeader_SUCCESS {
		return exceptionIn(header)
	}
	if int32(header.GetCallId()) != callSASL {
		return errors.New("the server sent a plain frame where SASL is required")
	}
	return nil
}

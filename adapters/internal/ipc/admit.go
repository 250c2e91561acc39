package ipc

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
)

// admit is the server's half of the handshake. It calls seat as soon as it knows the caller,
// which may then send more than a stranger.
func admit(l *link, options *ServerOptions, seat func(user string) error) (Caller, error) {
	auth, err := readPreamble(l.raw)
	if err != nil {
		return Caller{}, err
	}
	switch {
	case auth == authSASL:
		return admitAuthenticated(l, options.Mechanisms, seat)
	case auth != authNone:
		return Caller{}, accessDenied.errorf("unknown authentication protocol %d", auth)
	case !options.AllowSimple:
		return Caller{}, accessDenied.errorf("SIMPLE authentication is not enabled: the client has no credentials for this server")
	}
	claimed, err := readClaimedUser(l)
	if err == nil {
		err = seat(claimed)
	}
	return Caller{User: claimed}, err
}

func readPreamble(r io.Reader) (auth byte, err error) {
	var preamble [preambleSize]byte
	if _, err := io.ReadFull(r, preamble[:]); err != nil {
		return 0, err
	}
	if string(preamble[:len(magic)]) != magic {
		return 0, errors.New("the client does not speak Hadoop RPC")
	}
	if version := preamble[len(magic)]; version != wireVersion {
		return 0, otherWire.errorf("the client speaks RPC version %d, and this server only %d", version, wireVersion)
	}
	return preamble[preambleSize-1], nil
}

func admitAuthenticated(l *link, mechanisms []ServerMechanism, seat func(user string) error) (Caller, error) {
	exchange, token, err := negotiate(l, mechanisms)
	if err != nil {
		return Caller{}, err
	}
	if err := authenticate(l, exchange, token); err != nil {
		return Caller{}, err
	}
	caller := exchange.Caller()
	// Java wraps its first call, however long, together with the context.
	if err := seat(caller.User); err != nil {
		return Caller{}, err
	}
	claimed, err := readClaimedUser(l)
	if err == nil && claimed != "" && claimed != caller.User {
		err = accessDenied.errorf("the client authenticated as %s but claims to be %.100q", caller.User, claimed)
	}
	return caller, err
}

// negotiate returns the exchange that the client picked, and its first token.
func negotiate(l *link, mechanisms []ServerMechanism) (ServerExchange, []byte, error) {
	if _, err := expectSASL(l, pb.RPCSasl_NEGOTIATE); err != nil {
		return nil, nil, err
	}
	offers := make([]*pb.SaslAuth, len(mechanisms))
	exchanges := make([]ServerExchange, len(mechanisms))
	for i, mechanism := range mechanisms {
		offers[i], exchanges[i] = mechanism.Offer()
	}
	if err := l.sendSASL(&pb.RPCSasl{State: pb.RPCSasl_NEGOTIATE.Enum(), Auths: offers}); err != nil {
		return nil, nil, err
	}
	initiate, err := expectSASL(l, pb.RPCSasl_INITIATE)
	if err != nil {
		return nil, nil, err
	}
	picked := initiate.GetAuths()
	choice := slices.IndexFunc(offers, func(offer *pb.SaslAuth) bool {
		return len(picked) == 1 && picked[0].GetMethod() == offer.GetMethod() && picked[0].GetMechanism() == offer.GetMechanism()
	})
	if choice < 0 {
		return nil, nil, accessDenied.errorf("the client picked none of the ways to authenticate that were offered")
	}
	return exchanges[choice], initiate.GetToken(), nil
}

func authenticate(l *link, exchange ServerExchange, token []byte) error {
	for {
		reply, done, err := exchange.Step(token)
		if err != nil {
			return unauthenticated.from(err)
		}
		if done {
			err := l.sendSASL(&pb.RPCSasl{State: pb.RPCSasl_SUCCESS.Enum(), Token: reply})
			l.layer = exchange.Layer()
			return err
		}
		// Java insists on a token, even an empty one.
		if err := l.sendSASL(&pb.RPCSasl{State: pb.RPCSasl_CHALLENGE.Enum(), Token: append([]byte{}, reply...)}); err != nil {
			return err
		}
		response, err := expectSASL(l, pb.RPCSasl_RESPONSE)
		if err != nil {
			return err
		}
		token = response.GetToken()
	}
}

func expectSASL(l *link, state pb.RPCSasl_SaslState) (*pb.RPCSasl, error) {
	message, err := l.receiveSASL()
	if err == nil && message.GetState() != state {
		err = fmt.Errorf("SASL message %v where %v is due", message.GetState(), state)
	}
	return message, err
}

// readClaimedUser reads the connection context.
func readClaimedUser(l *link) (string, error) {
	f, err := l.receive()
	if err != nil {
		return "", err
	}
	if err := skipRequestHeader(&f, callContext, "the connection context"); err != nil {
		return "", err
	}
	connection := &pb.IPCConnectionContext{}
	err = f.next(connection)
	return connection.GetUserInfo().GetEffectiveUser(), err
}

func skipRequestHeader(f *frame, call int32, due string) error {
	header := &pb.RPCRequestHeader{}
	if err := f.next(header); err != nil {
		return err
	}
	if header.GetCallId() != call {
		return fmt.Errorf("call %d where %s is due", header.GetCallId(), due)
	}
	return nil
}

// serverSide is the server's [side] of a link.
type serverSide struct{}

func (serverSide) saslHeader() proto.Message {
	return responseHeader(callSASL, pb.RPCResponseHeader_SUCCESS)
}

func (serverSide) skipSASLHeader(f *frame) error {
	return skipRequestHeader(f, callSASL, "a SASL message")
}

package ipc

import (
	"bytes"
	"errors"
	"io"
	"net"
	"runtime"
	"testing"
	"time"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

func TestALengthAloneReservesNoMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readFrame(bytes.NewReader([]byte{0x07, 0, 0, 0, 'x'}), maxResponse, nil)
	runtime.ReadMemStats(&after)
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
		t.Errorf("one byte of a frame cost %d", allocated)
	}
}

// playback is a peer that sends fixed bytes, and counts the writes that it is sent.
type playback struct {
	net.Conn
	sends  io.Reader
	writes int
}

func (p *playback) Read(b []byte) (int, error)     { return p.sends.Read(b) }
func (p *playback) Write(b []byte) (int, error)    { p.writes++; return len(b), nil }
func (*playback) Close() error                     { return nil }
func (*playback) SetReadDeadline(time.Time) error  { return nil }
func (*playback) SetWriteDeadline(time.Time) error { return nil }

func TestAFrameIsOneWriteHoweverManyPiecesItIsWrappedIn(t *testing.T) {
	l := newFixture(sasl.Integrity).serve(t).connect(t)
	must(t, greet(l, clientID{}, ClientOptions{Mechanism: aliceToken(sasl.Integrity)}))
	peer := &playback{}
	l.conn = peer
	must(t, l.send(clientID{}.header(0), &pb.MasterKey{Bytes: make([]byte, 3*l.layer.MaxMessage())}))
	if peer.writes != 1 {
		t.Errorf("%d writes", peer.writes)
	}
}

func FuzzFrames(f *testing.F) {
	offer, _ := TokenVerifier{Protection: []sasl.Protection{sasl.Privacy}}.Offer()
	negotiation := encode(f, preamble(authSASL), clientID{}.saslHeader(), &pb.RPCSasl{State: pb.RPCSasl_NEGOTIATE.Enum()})
	f.Add(encode(f, negotiation, clientID{}.saslHeader(), &pb.RPCSasl{State: pb.RPCSasl_INITIATE.Enum(), Auths: []*pb.SaslAuth{offer}, Token: offer.GetChallenge()}))
	f.Add(callFrame(f, encode(f, preamble(authNone), clientID{}.header(callContext), &pb.IPCConnectionContext{}), 0, "echo"))
	f.Add(encode(f, nil, serverSide{}.saslHeader(), &pb.RPCSasl{State: pb.RPCSasl_NEGOTIATE.Enum(), Auths: []*pb.SaslAuth{offer}}))
	f.Add(encode(f, nil, responseHeader(0, pb.RPCResponseHeader_SUCCESS), &text{}))

	f.Fuzz(func(t *testing.T, stream []byte) {
		from := func(side side) *link { return newLink(&playback{sends: bytes.NewReader(stream)}, side) }

		if caller, err := admit(from(serverSide{}), &newFixture(sasl.Privacy).options, func(string) error { return nil }); err == nil {
			t.Fatalf("fixed bytes were admitted as %q", caller.User)
		}
		if _, err := logIn(from(clientID{}), ClientOptions{Mechanism: aliceToken(sasl.Privacy)}); err == nil {
			t.Fatal("fixed bytes passed for a server")
		}

		// Past the handshake, both ends must come to an end without a panic.
		open := newFixture()
		open.options.Methods = map[string]Method{"echo": open.options.Methods["echo"]}
		_ = newSession(open.Server, &playback{sends: bytes.NewReader(stream)}).run(t.Context(), open.limiter.enter(&playback{}))
		client := startClient(from(clientID{}), clientID{}, testProtocol)
		_, _ = call(t.Context(), client, "echo", "")
		client.Close()
	})
}

package ipc

import (
	"errors"
	"io"
	"net"
	"syscall"
	"testing"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

func encode(t testing.TB, buffer []byte, messages ...proto.Message) []byte {
	t.Helper()
	buffer, err := appendFrame(buffer, messages...)
	if err != nil {
		t.Fatal(err)
	}
	return buffer
}

func callFrame(t testing.TB, buffer []byte, id int32, method string) []byte {
	t.Helper()
	target := &pb.RequestHeader{MethodName: &method, DeclaringClassProtocolName: &testProtocol.Name, ClientProtocolVersion: &testProtocol.Version}
	return encode(t, buffer, clientID{7}.header(id), target, &text{})
}

func preamble(auth byte) []byte { return append([]byte(magic), wireVersion, 0, auth) }

func receiveHeader(t *testing.T, l *link) *pb.RPCResponseHeader {
	t.Helper()
	f, err := l.receive()
	must(t, err)
	header := &pb.RPCResponseHeader{}
	must(t, f.next(header))
	return header
}

func wantFatal(t *testing.T, l *link, class, cause string) {
	t.Helper()
	header := receiveHeader(t, l)
	if header.GetStatus() != pb.RPCResponseHeader_FATAL {
		t.Errorf("status = %v", header.GetStatus())
	}
	wantException(t, exceptionIn(header), class, cause)
	if _, err := l.receive(); !errors.Is(err, io.EOF) {
		t.Errorf("after FATAL: %v", err)
	}
}

func TestBadHandshakesAreToldWhyAndDisturbNobody(t *testing.T) {
	f := newFixture(sasl.Authentication).serve(t)
	bystander := f.dial(t, ClientOptions{Mechanism: aliceToken(sasl.Authentication)})
	saslFrame := func(buffer []byte, state pb.RPCSasl_SaslState) []byte {
		return encode(t, buffer, clientID{}.saslHeader(), &pb.RPCSasl{State: &state})
	}
	for cause, c := range map[string]struct {
		sent []byte
		want fault
	}{
		"does not speak Hadoop RPC":  {[]byte("GET / HTTP/1.1\r\n\r\n"), brokenStream},
		"RPC version 8":              {[]byte("hrpc\x08\x00\x00"), otherWire},
		"unknown authentication":     {preamble(5), accessDenied},
		"SIMPLE authentication":      {callFrame(t, preamble(authNone), 0, "echo"), accessDenied},
		"exceeds the limit":          {append(preamble(authSASL), 0, 0x10, 0, 0), brokenStream},
		"4294967295 bytes":           {append(preamble(authSASL), 0xff, 0xff, 0xff, 0xff), brokenStream},
		"ends too early":             {append(preamble(authSASL), 0, 0, 0, 0), brokenStream},
		"malformed RPCRequestHeader": {append(preamble(authSASL), 0, 0, 0, 2, 1, 0xff), brokenStream},
		"call 0 where a SASL":        {callFrame(t, preamble(authSASL), 0, "echo"), brokenStream},
		"call -3 where a SASL":       {encode(t, preamble(authSASL), clientID{}.header(callContext)), brokenStream},
		"WRAP where NEGOTIATE":       {saslFrame(preamble(authSASL), pb.RPCSasl_WRAP), brokenStream},
	} {
		t.Run(cause, func(t *testing.T) {
			l := f.connect(t)
			must(t, l.write(c.sent))
			wantFatal(t, l, c.want.class, cause)
			wantEcho(t, bystander, "still here")
		})
	}

	l := f.connect(t)
	must(t, l.write(saslFrame(preamble(authSASL), pb.RPCSasl_NEGOTIATE)))
	receiveHeader(t, l)
	must(t, l.sendSASL(&pb.RPCSasl{State: pb.RPCSasl_INITIATE.Enum(), Auths: []*pb.SaslAuth{{Method: new("SIMPLE"), Mechanism: new("")}}}))
	wantFatal(t, l, accessDenied.class, "picked none")
}

func TestBadCredentialsAreRefused(t *testing.T) {
	f := newFixture(sasl.Privacy).serve(t)
	wrongPassword, unknown := aliceToken(sasl.Privacy), aliceToken(sasl.Privacy)
	wrongPassword.Password, unknown.Identifier = []byte("guess"), []byte("forged")

	_, err := Dial(t.Context(), f.address, ClientOptions{Mechanism: wrongPassword})
	wantException(t, err, unauthenticated.class, "does not prove the password")
	_, err = Dial(t.Context(), f.address, ClientOptions{Mechanism: unknown})
	wantException(t, err, "test.InvalidToken", "unknown token")
	_, err = call(t.Context(), f.dial(t, ClientOptions{Mechanism: aliceToken(sasl.Privacy), User: "bob"}), "echo", "")
	wantException(t, err, accessDenied.class, `claims to be "bob"`)
	wantEcho(t, f.dial(t, ClientOptions{Mechanism: aliceToken(sasl.Privacy), User: "alice"}), "her own name")
}

func TestBadFramesAfterTheHandshakeEndTheConnection(t *testing.T) {
	f := newFixture().serve(t)
	writable := clientID{}.header(0)
	writable.RpcKind = new(pb.RPCRequestHeader_RPCKind(1))
	for cause, sent := range map[string][]byte{
		"exceeds the limit":  {0x7f, 0, 0, 0},
		"malformed":          {0, 0, 0, 1, 9},
		"call -3 is not":     encode(t, nil, clientID{}.header(callContext)),
		"call -33 is not":    encode(t, nil, clientID{}.header(callSASL)),
		"only protobuf call": encode(t, nil, writable),
	} {
		l := f.connect(t)
		must(t, greet(l, clientID{}, ClientOptions{}))
		must(t, l.write(sent))
		wantFatal(t, l, brokenStream.class, cause)
	}
}

func TestAProtectedConnectionTakesOnlyWrappedCalls(t *testing.T) {
	f := newFixture(sasl.Integrity).serve(t)
	for cause, sent := range map[string][]byte{
		"call 0 where a SASL": callFrame(t, nil, 0, "echo"),
		"altered":             encode(t, nil, clientID{}.saslHeader(), &pb.RPCSasl{State: pb.RPCSasl_WRAP.Enum(), Token: callFrame(t, nil, 0, "echo")}),
		"NEGOTIATE on a":      encode(t, nil, clientID{}.saslHeader(), &pb.RPCSasl{State: pb.RPCSasl_NEGOTIATE.Enum()}),
	} {
		l := f.connect(t)
		must(t, greet(l, clientID{}, ClientOptions{Mechanism: aliceToken(sasl.Integrity)}))
		_, err := l.conn.Write(sent)
		must(t, err)
		wantFatal(t, l, brokenStream.class, cause)
	}
}

func TestWrapMessagesFormAStream(t *testing.T) {
	l := newFixture(sasl.Privacy).serve(t).connect(t)
	must(t, greet(l, clientID{}, ClientOptions{Mechanism: aliceToken(sasl.Privacy)}))
	stream := callFrame(t, encode(t, callFrame(t, nil, 1, "echo"), clientID{}.header(callPing)), 2, "echo")
	must(t, l.write(stream[:2]))
	must(t, l.write(stream[2:len(stream)-3]))
	must(t, l.write(stream[len(stream)-3:]))
	first, second := receiveHeader(t, l), receiveHeader(t, l)
	if first.GetCallId()*second.GetCallId() != 2 || first.GetStatus() != pb.RPCResponseHeader_SUCCESS || first.GetClientId()[0] != 7 {
		t.Errorf("answers: %v and %v", first, second)
	}
}

func TestAPanicEndsOnlyItsOwnConnection(t *testing.T) {
	f := newFixture().serve(t)
	bystander := f.dial(t, ClientOptions{})
	if _, err := call(t.Context(), f.dial(t, ClientOptions{}), "panic", ""); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	wantEcho(t, bystander, "still here")
}

func TestACallEndsWithItsConnection(t *testing.T) {
	f := newFixture().serve(t)
	client := f.dial(t, ClientOptions{})
	result := callLater(t.Context(), client, "hold")
	held := <-f.held
	client.Close()
	<-held.Done()
	if err := <-result; !errors.Is(err, net.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestCloseEndsCallsAndListeners(t *testing.T) {
	f := newFixture().serve(t)
	result := callLater(t.Context(), f.dial(t, ClientOptions{}), "hold")
	held := <-f.held
	f.Close()
	if held.Err() == nil {
		t.Error("the call outlived Close")
	}
	if err := <-result; !errors.Is(err, io.EOF) {
		t.Errorf("the client got %v, and not the end of the connection", err)
	}
	late := listen(t)
	must(t, f.Serve(late))
	if _, err := late.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("a listener given after Close: %v", err)
	}
}

type exhaustedOnce struct {
	net.Listener
	failed bool
}

func (l *exhaustedOnce) Accept() (net.Conn, error) {
	if !l.failed {
		l.failed = true
		return nil, syscall.EMFILE
	}
	return l.Listener.Accept()
}

func TestServeOutlastsALackOfDescriptors(t *testing.T) {
	wantEcho(t, newFixture().serveOn(t, &exhaustedOnce{Listener: listen(t)}).dial(t, ClientOptions{}), "served")
}

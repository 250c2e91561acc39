package ipc

import (
	"context"
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

func TestConcurrentCallsAtEachProtection(t *testing.T) {
	for _, level := range []sasl.Protection{sasl.Authentication, sasl.Integrity, sasl.Privacy} {
		t.Run(string(level), func(t *testing.T) {
			client := newFixture(level).serve(t).dial(t, ClientOptions{Mechanism: aliceToken(level)})
			if got, err := call(t.Context(), client, "whoami", ""); err != nil || got != "alice/ticket" {
				t.Errorf("whoami = %q, %v", got, err)
			}
			var calls sync.WaitGroup
			calls.Go(func() { wantEcho(t, client, strings.Repeat("several WRAP messages ", 8000)) })
			for i := range 3 * maxCalls {
				calls.Go(func() { wantEcho(t, client, strconv.Itoa(i)) })
			}
			calls.Wait()
		})
	}
}

func TestFailedCallsLeaveTheConnectionUsable(t *testing.T) {
	f := newFixture().serve(t)
	client := f.dial(t, ClientOptions{User: "bob"})
	_, err := call(t.Context(), client, "throw", "test.Custom")
	wantException(t, err, "test.Custom", "thrown")
	_, err = call(t.Context(), client, "throw", "")
	wantException(t, err, "java.io.IOException", "plain \uFFFD")
	_, err = call(t.Context(), client, "absent", "")
	wantException(t, err, noSuchMethod.class, `"absent"`)
	err = client.Call(t.Context(), "echo", &pb.UserInformation{EffectiveUser: new("\xff")}, &text{})
	wantException(t, err, "java.io.IOException", "malformed StringValue")
	if got, err := call(t.Context(), client, "whoami", ""); err != nil || got != "bob/" {
		t.Errorf("whoami = %q, %v", got, err)
	}

	_, err = call(t.Context(), f.dial(t, ClientOptions{Protocol: Protocol{Name: "other", Version: 1}}), "echo", "")
	wantException(t, err, noSuchProtocol.class, `"other"`)
	_, err = call(t.Context(), f.dial(t, ClientOptions{Protocol: Protocol{Name: testProtocol.Name, Version: 2}}), "echo", "")
	wantException(t, err, otherVersion.class, "not 2")
}

func TestAnAbandonedCallLeavesTheConnectionUsable(t *testing.T) {
	f := newFixture().serve(t)
	client := f.dial(t, ClientOptions{})
	ctx, cancel := context.WithCancel(t.Context())
	result := callLater(ctx, client, "hold")
	<-f.held
	wantEcho(t, client, "overtakes")
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.release <- struct{}{}
	wantEcho(t, client, "after the late answer")
}

func TestDialGivesUpOnASilentServer(t *testing.T) {
	listener := listen(t)
	impatience := errors.New("impatience")
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		conn, err := listener.Accept()
		cancel(impatience)
		if err == nil {
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
	}()
	if _, err := Dial(ctx, listener.Addr().String(), ClientOptions{Mechanism: aliceToken(sasl.Privacy)}); !errors.Is(err, impatience) {
		t.Fatalf("got %v", err)
	}
}

func TestClientNeverSkipsTheServersProof(t *testing.T) {
	success := &pb.RPCSasl{State: pb.RPCSasl_SUCCESS.Enum()}
	offer, _ := TokenVerifier{Protection: []sasl.Protection{sasl.Privacy}}.Offer()
	for cause, script := range map[string][]*pb.RPCSasl{
		"asks for SIMPLE":            {success},
		"does not know the password": {{State: pb.RPCSasl_NEGOTIATE.Enum(), Auths: []*pb.SaslAuth{offer}}, success},
	} {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			impostor := newLink(far, serverSide{})
			for _, message := range script {
				if _, err := impostor.receiveSASL(); err != nil || impostor.sendSASL(message) != nil {
					return
				}
			}
		}()
		if _, err := logIn(newLink(near, clientID{}), ClientOptions{Mechanism: aliceToken(sasl.Privacy)}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
		near.Close()
	}
}

// The bubble also fails the test if Close leaves a goroutine behind.
func TestClientPingsWhileItWaitsAndStopsAtFatal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		client, server := startClient(newLink(near, clientID{}), clientID{}, testProtocol), newLink(far, serverSide{})
		defer client.Close()
		result := callLater(t.Context(), client, "slow")
		_, err := server.receive() // the call
		must(t, err)
		for range 2 {
			f, err := server.receive()
			must(t, err)
			must(t, skipRequestHeader(&f, callPing, "a ping"))
		}
		must(t, server.send(failureHeader(callFailure, pb.RPCResponseHeader_FATAL, accessDenied.errorf("go away"))))
		wantException(t, <-result, accessDenied.class, "go away")
		wantException(t, client.Err(), accessDenied.class, "go away")
		wantException(t, <-callLater(t.Context(), client, "later"), accessDenied.class, "go away")
	})
}

package spark

import (
	"bytes"
	"encoding/base64"
	"io"
	"net"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/adapters/internal/sasl"
	"bobbin/adapters/services/spark/internal/wire"
)

func TestAMalformedFrameClosesItsConnectionAlone(t *testing.T) {
	r := start(t, 256)
	sound := r.registered()
	r.output(0, "a")
	for name, request := range map[string][]byte{
		"no length":                  encode(int64(0)),
		"no type":                    encode(int64(8)),
		"a negative length":          encode(int64(-1)),
		"too long":                   encode(int64(largestFrame + 1)),
		"HTTP":                       []byte("GET / HTTP/1.1\r\n\r\n"),
		"an unknown type":            frame(99),
		"an answer":                  frame(4, int64(1), ""),
		"half a request for a chunk": frame(0, int64(1)),
		"a stream without a name":    frame(6, "x"),
		"a body beyond the frame":    frame(3, int64(1), 1<<30),
		"no message":                 frame(3, int64(1), ""),
		"a string beyond the body":   rpc(0, 1<<30),
		"a negative count":           rpc(0, open, "1", -1),
		"a count beyond the body":    rpc(9, open, "1", 0, 1<<27),
		"too many names":             rpc(7, open, "1", wire.MostItems+1, make([]byte, 4*wire.MostItems+4)),
		"half a handshake":           rpc(0xFB, open),
	} {
		t.Run(name, func(t *testing.T) { wantText(t, r.dial().ask(request), closed) })
	}
	wantPhrases(t, sound.ask(rpc(100)), "Unexpected message")
	wantPhrases(t, sound.ask(rpc(9, open, "1", 0, 0, 0, false)), "A fetch must name")
	wantPhrases(t, sound.ask(rpc(9, open, "1", 0, 1, int64(0), 0, false)), "1 maps come with 0 lists")
	wantPhrases(t, sound.ask(rpc(9, open, "1", 0, 1, int64(0), 1, 1, 0, true)), "A batch has two reducers")
	wantText(t, sound.fetch("shuffle_0_0_0"), "a")
}

// overPipe has the server talk to a client in memory, whose writes end only when they have been read.
func (r *rig) overPipe() client {
	near, far := net.Pipe()
	visit := r.server.door.enter(r.server.life, far)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		r.server.converse(visit, nil)
	}()
	r.t.Cleanup(func() {
		near.Close()
		<-ended
	})
	return client{r, near}
}

func TestAnAnnouncedLengthReservesNothing(t *testing.T) {
	r := start(t, 256)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 32 {
		c := r.overPipe()
		for _, piece := range [][]byte{encode(int64(largestFrame)), make([]byte, 100), {0}} {
			_, err := c.Write(piece)
			must(t, err)
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > largestFrame/4 {
		t.Errorf("the server has taken %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestStreamsThatAreNeverReadAreBounded(t *testing.T) {
	r := start(t, 64)
	c := r.registered()
	request := rpc(9, open, "1", 0, 1, int64(0), 1, wire.MostItems, make([]byte, 4*wire.MostItems), false)
	for streams := 0; c.ask(request) != closed; streams++ {
		if streams > 3 {
			t.Fatal("a connection holds more than its limit")
		}
	}
	r.output(0, "a")
	wantText(t, r.dial().fetch("shuffle_0_0_0"), "a")
}

func TestIdleConnectionsKeepNobodyOut(t *testing.T) {
	for name, descriptors := range map[string]int{"with room for all": 9000, "with room for 100": 300} {
		t.Run(name, func(t *testing.T) {
			r := start(t, descriptors)
			earlier := r.registered()
			r.output(0, "a")
			oldest := r.dial()
			for range 2000 {
				r.dial()
			}
			wantText(t, r.dial().fetch("shuffle_0_0_0")+earlier.fetch("shuffle_0_0_0"), "aa")
			if dropped := oldest.ask(rpc(100)) == closed; dropped != (descriptors < 2000) {
				t.Errorf("that the oldest stranger is dropped is %t", dropped)
			}
		})
	}
}

func TestAFullServerDropsOneIdleClientForANewOne(t *testing.T) {
	r := start(t, 3*4)
	clients := []client{r.registered(), r.registered(), r.registered(), r.registered()}
	r.registered()
	var dropped int
	for _, c := range clients {
		if c.register(open) == closed {
			dropped++
		}
	}
	if dropped != 1 {
		t.Errorf("%d clients have made room for one", dropped)
	}
}

func TestSilenceEndsAConnection(t *testing.T) {
	const idle = 2 * time.Minute
	r := &rig{t: t, disk: t.TempDir()}
	for name, test := range map[string]struct {
		first []byte
		want  time.Duration
	}{"a stranger": {rpc(100), strangersTime}, "a client": {rpc(10, open, []string{}), idle}} {
		synctest.Test(t, func(t *testing.T) {
			r.t, r.server = t, r.newServer(Options{IdleTimeout: idle}, 64)
			c, begin := r.overPipe(), time.Now()
			c.ask(test.first)
			for _, b := range frame(0, int64(1), 0)[:10] { // a trickle buys no time
				<-time.After(time.Second)
				_, err := c.Write([]byte{b})
				must(t, err)
			}
			if _, _ = io.Copy(io.Discard, c); time.Since(begin) != test.want {
				t.Errorf("%s is dropped after %s", name, time.Since(begin))
			}
		})
	}
}

// prove returns the server's last word in SASL.
func (c client) prove(app, secret string) string {
	challenge := c.ask(rpc(0xEA, app, ""))
	exchange := sasl.NewDigestClient(sasl.Service{Protocol: "null", Host: "default"}, []sasl.Protection{sasl.Authentication}, "user", base64.StdEncoding.EncodeToString([]byte(secret)))
	response, _, err := exchange.Step([]byte(challenge))
	if err != nil {
		return challenge
	}
	return c.ask(rpc(0xEA, app, string(response)))
}

func TestAProofIsForOneApplication(t *testing.T) {
	r := start(t, 64)
	c := r.dial()
	wantPhrases(t, c.prove(guarded, "sesame"), "rspauth=")
	wantText(t, c.register(guarded), "")
	wantPhrases(t, c.register(open), "Client for "+guarded+" not authorized for application "+open)
	for app, secret := range map[string]string{guarded: "guess", open: "", absent: ""} {
		c := r.dial()
		wantText(t, c.prove(app, secret), "java.lang.IllegalArgumentException: Authentication failed.")
		wantText(t, c.answer(), closed)
	}
}

func TestNoFrameIsServedBeforeAProofThatIsDemanded(t *testing.T) {
	r := start(t, 64)
	r.restart(Options{Authenticate: true}, 64)
	for _, request := range [][]byte{frame(0, int64(1), 0), frame(6, "1_0"), frame(10, int64(1), "", int64(0)), frame(11, int64(1))} {
		c := r.dial()
		wantPhrases(t, c.ask(request), "Expected SaslMessage")
		wantText(t, c.answer(), closed)
	}
	c := r.dial()
	for _, request := range [][]byte{openBlocks(open, "rdd_0_0"), registration(guarded, "1", 1, r.appDir(guarded)+"/a"), rpc(0xFA, guarded)} {
		wantPhrases(t, c.ask(request), "Expected SaslMessage")
	}
	wantPhrases(t, c.prove(guarded, "sesame"), "rspauth=")
	wantText(t, r.dial().ask(frame(9, "")), closed)
	wantText(t, r.dial().ask(encode(int64(largestHandshake+1))), closed)
}

// FuzzSession requires that no bytes crash the server, leave it holding memory, or have it name a path of the client's choice.
func FuzzSession(f *testing.F) {
	r := start(f, 64)
	r.registered()
	r.output(0, "a", "bb")
	r.write("rdd_0_0", []byte("cached"))
	for _, seed := range [][]byte{
		slices.Concat(openBlocks(open, "shuffle_0_0_1", "rdd_0_0"), frame(0, int64(1), 0), frame(6, "1_1")),
		slices.Concat(rpc(9, open, "1", 0, 1, int64(0), 1, 2, 0, 2, true), frame(0, int64(1), 0)),
		registration(open, "2", 64, r.appDir(open)+"/a"), rpc(7, open, "1", []string{"rdd_1_1"}), rpc(10, open, []string{"1"}),
		rpc(16, open, "1", 0, int64(0), 0, int64(0), "CRC32"), rpc(15, open, "1", 0, 0, 1, 0, 1, 1, 0), frame(10, int64(1), "", int64(0)),
		slices.Concat(rpc(0xEA, guarded, ""), rpc(0xEA, guarded, `nonce="a"`)), rpc(0xFB, guarded, "salt", "sealed"),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		r.t = t
		defer func() { r.t = f }()
		near, far := net.Pipe()
		defer near.Close()
		r.server.converse(r.server.door.enter(t.Context(), scripted{far, bytes.NewReader(sent)}), nil)
	})
}

// scripted is a client that sends some bytes, and takes any answer.
type scripted struct {
	net.Conn
	sent io.Reader
}

func (s scripted) Read(into []byte) (int, error)  { return s.sent.Read(into) }
func (scripted) Write(answer []byte) (int, error) { return len(answer), nil }

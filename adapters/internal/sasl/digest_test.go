package sasl

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	testService = Service{Host: "default"}
	allLevels   = []Protection{Privacy, Integrity, Authentication}
	errStranger = errors.New("no such user")
)

func knowsAlice(username string) (string, error) {
	if username != "alice" {
		return "", errStranger
	}
	return "wonder", nil
}

func step(t *testing.T, exchange Exchange, received []byte, wantDone bool) []byte {
	t.Helper()
	reply, done, err := exchange.Step(received)
	if err != nil || done != wantDone {
		t.Fatalf("step: done = %v, error = %v; want done = %v", done, err, wantDone)
	}
	return reply
}

func layers(t *testing.T, level Protection) (client, server Layer) {
	t.Helper()
	s := NewDigestServer(testService, allLevels, knowsAlice)
	c := NewDigestClient(testService, []Protection{level}, "alice", "wonder")
	step(t, c, step(t, s, step(t, c, s.Challenge(), false), true), true)
	return c.Layer(), s.Layer()
}

func TestAuthenticationAloneHasNoLayer(t *testing.T) {
	if client, server := layers(t, Authentication); client != nil || server != nil {
		t.Fatalf("layers = %v, %v", client, server)
	}
}

func TestServerRefusesAnAlteredResponse(t *testing.T) {
	for _, c := range []struct{ pattern, replacement, cause string }{
		{`response=\w+`, "response=" + strings.Repeat("0", 32), "does not prove"},
		{`response=\w+,`, "", "does not prove"},
		{`cnonce="`, `cnonce="x`, "does not prove"},
		{`qop=auth-conf`, "qop=auth-int", "does not prove"},
		{`qop=auth-conf`, "qop=auth", "protection other than"},
		{`qop=auth-conf,`, "", "protection other than"},
		{`cipher=3des`, "cipher=rc4-40", "cipher other than"},
		{`,nonce="`, `,nonce="x`, "another challenge"},
		{`nc=00000001`, "nc=00000002", "another challenge"},
		{`realm="`, `realm="x`, "another service"},
		{`digest-uri="`, `digest-uri="x`, "another service"},
		{`username="alice"`, `username="bob"`, errStranger.Error()},
		{`username="alice",`, "", "lacks a username"},
		{`$`, `,authzid="root"`, "another user"},
		{`$`, ",maxbuf=16", "maxbuf"},
	} {
		server := NewDigestServer(testService, []Protection{Privacy, Integrity}, knowsAlice)
		response := step(t, NewDigestClient(testService, allLevels, "alice", "wonder"), server.Challenge(), false)
		_, done, err := server.Step(regexp.MustCompile(c.pattern).ReplaceAll(response, []byte(c.replacement)))
		if done || err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s -> %s: done = %v, error = %v; want %q", c.pattern, c.replacement, done, err, c.cause)
		}
	}
}

func TestClientRefusesLessProtectionThanItAskedFor(t *testing.T) {
	for _, offer := range []string{`qop="auth,auth-int"`, `qop="auth-conf",cipher="rc4-40"`, ""} {
		client := NewDigestClient(testService, []Protection{Privacy}, "alice", "wonder")
		_, _, err := client.Step([]byte(`nonce="n",algorithm=md5-sess,` + offer))
		if err == nil || !strings.Contains(err.Error(), "no protection among") {
			t.Errorf("offered %s: %v", offer, err)
		}
	}
}

func TestClientRefusesAServerThatLacksThePassword(t *testing.T) {
	client := NewDigestClient(testService, allLevels, "alice", "wonder")
	step(t, client, NewDigestServer(testService, allLevels, knowsAlice).Challenge(), false)
	if _, done, err := client.Step([]byte("rspauth=" + strings.Repeat("0", 32))); done || err == nil {
		t.Fatalf("done = %v, error = %v", done, err)
	}
}

func TestParseProtection(t *testing.T) {
	if got, err := ParseProtection([]string{"PRIVACY", " integrity", "authentication"}); err != nil || !slices.Equal(got, allLevels) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := ParseProtection(nil); err != nil || !slices.Equal(got, []Protection{Authentication}) {
		t.Errorf("the default is %v, %v", got, err)
	}
	if _, err := ParseProtection([]string{"privacy", "secrecy"}); err == nil || !strings.Contains(err.Error(), `"secrecy"`) {
		t.Errorf("got %v, want an error that names the value", err)
	}
}

package sasl

import (
	"maps"
	"strings"
	"testing"
)

func TestDirectivesAllowQuotesEscapesAndSpace(t *testing.T) {
	got, err := parseDirectives([]byte(` Realm = "a,\"b\\" ,, qop=auth , empty="",last=x=`))
	want := directives{"realm": `a,"b\`, "qop": "auth", "empty": "", "last": "x="}
	if err != nil || !maps.Equal(got, want) {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func TestMalformedDirectivesAreRefusedWithoutQuotingThem(t *testing.T) {
	for message, cause := range map[string]string{
		`secret`:                             "not name=value",
		`=secret`:                            "not name=value",
		`secret,b=1`:                         "not name=value",
		`a="secret`:                          "unclosed quote",
		`a="secret\"`:                        "unclosed quote",
		`a="secret\`:                         "unclosed quote",
		`a="b"secret`:                        "after a closing quote",
		`secret=1,SECRET=2`:                  "repeats",
		"a=" + strings.Repeat("secret", 700): "exceeds the limit",
	} {
		_, err := parseDirectives([]byte(message))
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.20s: got %v, want %q", message, err, cause)
		}
	}
}

func FuzzDirectives(f *testing.F) {
	f.Add(NewDigestServer(testService, allLevels, knowsAlice).Challenge())
	f.Add([]byte(`username="a\"b",nc=00000001, maxbuf=65536`))
	f.Fuzz(func(t *testing.T, message []byte) {
		if _, done, _ := NewDigestServer(testService, allLevels, knowsAlice).Step(message); done {
			t.Fatal("a response that never saw the nonce was accepted")
		}
		if _, done, _ := NewDigestClient(testService, allLevels, "alice", "wonder").Step(message); done {
			t.Fatal("the client was done before the server had proved itself")
		}
		parsed, err := parseDirectives(message)
		if err != nil {
			return
		}
		var printed []byte
		for name, value := range parsed {
			printed = append(printed, name+"="+quote(value)+","...)
		}
		if again, err := parseDirectives(printed); len(printed) <= maxDigestMessage && (err != nil || !maps.Equal(again, parsed)) {
			t.Fatalf("%q came back as %q, %v", parsed, again, err)
		}
	})
}

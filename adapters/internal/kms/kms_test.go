package kms

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"
)

// servers answers by host: "down" does not, and the others with a status and a body.
type servers map[string]answer

func (s servers) RoundTrip(r *http.Request) (*http.Response, error) {
	if answer := s[r.URL.Hostname()]; answer.status != 0 {
		return &http.Response{StatusCode: answer.status, Body: io.NopCloser(strings.NewReader(answer.body))}, nil
	}
	return nil, errors.New("no route")
}

type answer struct {
	status int
	body   string
}

// scenarios/hadoop/jobs has the real server.
func TestOnlyARefusalByEveryServerIsFinal(t *testing.T) {
	for _, c := range []struct {
		uri, want string
		final     bool
	}{
		{"kms://http@down;good:9600/kms", "\xfb\xff", false},
		{"kms://https@strict/kms", `the key "zone" as "alice": permission denied: not for you`, true},
		{"kms://https@strict;down:1/kms", "no route", false},
		{"kms://http@stale:1", "does not take the caller's proof", true},
		{"kms://http@moved:1/", "answers 302", false},
		{"jceks://file/keys", "is no KMS", true},
	} {
		cluster := servers{
			"good": {200, `{"material":"+/8="}`}, "moved": {302, ""}, "stale": {403, "token (secret) is expired"},
			"strict": {403, `{"RemoteException":{"exception":"AuthorizationException","message":"not for you"}}`},
		}
		key, err := Unwrap(t.Context(), cluster, c.uri, Caller{User: "alice"}, Wrapped{Name: "zone"})
		got := string(key)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || errors.Is(err, fs.ErrPermission) != c.final || strings.Contains(got, "secret") {
			t.Errorf("%s: got %q, want %q", c.uri, got, c.want)
		}
	}
}

func FuzzAnswersAndAddresses(f *testing.F) {
	f.Add("kms://https@a;b:1/kms", 200, `{"material":"AA"}`)
	f.Fuzz(func(t *testing.T, uri string, status int, body string) {
		if p, err := parseProvider(uri); err == nil && len(p.servers) > mostServers {
			t.Errorf("%q has %d servers", uri, len(p.servers))
		}
		if key, err := readAnswer(status, strings.NewReader(body)); (err == nil) == (len(key) == 0) {
			t.Errorf("got %q and %v", key, err)
		}
	})
}

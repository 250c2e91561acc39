package web

import (
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"
)

func FuzzCookies(f *testing.F) {
	f.Add("alice", `a=b; hadoop.auth="u=root&p=root&t=simple&e=99999999999999&s="`)
	f.Add("bob&u=root", "")
	jar := newCookies(Authentication{CookieValidity: time.Hour}, nil)
	userOf := func(header string) string {
		return jar.resume(httptest.NewRecorder(), &http.Request{Header: http.Header{"Cookie": {header}}}, "simple").user
	}
	f.Fuzz(func(t *testing.T, user, forged string) {
		if got := userOf(forged); got != "" {
			t.Errorf("a forged cookie passed for %q", got)
		}
		w := httptest.NewRecorder()
		jar.begin(w, &http.Request{}, login{identity: identity{user: user}, principal: user, kind: "simple"})
		given, _, _ := strings.Cut(w.Header().Get("Set-Cookie"), ";")
		if got := userOf(given); given != "" && got != user {
			t.Errorf("the cookie of %q passed for %q", user, got)
		}
	})
}

func FuzzWindow(f *testing.F) {
	f.Add("end=1000", int64(150_000_000))
	f.Add("start=0", int64(150_000_000))
	f.Add("at=NaN", int64(1))
	f.Add("at=100&format=raw", int64(math.MaxInt64))
	f.Add("start=-9223372036854775808&end=9223372036854775807", int64(7))
	f.Fuzz(func(t *testing.T, query string, size int64) {
		r := request{Request: &http.Request{URL: &url.URL{RawQuery: query}}}
		w, err := r.window(max(size, 0))
		if err == nil && (w.start < 0 || w.start > w.end || w.end > w.size || !r.wantsRaw() && w.end-w.start > mostShownBytes) {
			t.Errorf("%q gives %+v", query, w)
		}
	})
}

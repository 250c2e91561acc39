package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	cookieName     = "hadoop.auth"
	signatureField = "&s="
)

// login is what a cookie says. Its form is Hadoop's, whose clients read it, and whose servers accept it if they have the same secret.
type login struct {
	user, principal, kind string
	expires               time.Time
}

type cookies struct {
	Authentication
	secret []byte
	now    func() time.Time
}

func newCookies(options Authentication, secret []byte) cookies {
	if len(secret) == 0 {
		secret = []byte(rand.Text())
	}
	return cookies{Authentication: options, secret: secret, now: time.Now}
}

func (c cookies) sign(text string) string {
	mac := hmac.New(sha256.New, c.secret)
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (c cookies) begin(w http.ResponseWriter, r *http.Request, l login) {
	l.expires = c.now().Add(c.CookieValidity)
	c.set(w, r, l)
}

// set gives no cookie for a name that could pass for other fields.
func (c cookies) set(w http.ResponseWriter, r *http.Request, l login) {
	if names := l.user + l.principal; strings.ContainsAny(names, `&";\`) || strings.ContainsFunc(names, unicode.IsControl) {
		return
	}
	text := fmt.Sprintf("u=%s&p=%s&t=%s", l.user, l.principal, l.kind)
	if c.CookieIdle > 0 {
		text += fmt.Sprintf("&i=%d", c.now().Add(c.CookieIdle).UnixMilli())
	}
	text += fmt.Sprintf("&e=%d", l.expires.UnixMilli())
	cookie := http.Cookie{Name: cookieName, Path: "/", Domain: c.CookieDomain, Secure: r.TLS != nil, HttpOnly: true}
	if c.PersistentCookies {
		cookie.Expires = l.expires
	}
	// The value goes in by hand, since net/http drops all that is not ASCII.
	w.Header().Add("Set-Cookie", strings.Replace(cookie.String(), "=", `="`+text+signatureField+c.sign(text)+`"`, 1))
}

// resume returns the user of a good cookie of this kind, or "".
func (c cookies) resume(w http.ResponseWriter, r *http.Request, kind string) string {
	for pair := range strings.SplitSeq(strings.Join(r.Header["Cookie"], ";"), ";") {
		value, ours := strings.CutPrefix(strings.TrimSpace(pair), cookieName+"=")
		if l, good := c.verify(strings.Trim(value, `"`)); ours && good && l.kind == kind {
			if c.CookieIdle > 0 {
				c.set(w, r, l)
			}
			return l.user
		}
	}
	return ""
}

func (c cookies) verify(signed string) (l login, good bool) {
	text, signature, _ := strings.Cut(signed, signatureField)
	if !hmac.Equal([]byte(signature), []byte(c.sign(text))) {
		return l, false
	}
	fields := map[string]string{}
	for field := range strings.SplitSeq(text, "&") {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	moment := func(name string) time.Time {
		millis, _ := strconv.ParseInt(fields[name], 10, 64) // zero is long past
		return time.UnixMilli(millis)
	}
	l = login{user: fields["u"], principal: fields["p"], kind: fields["t"], expires: moment("e")}
	return l, c.now().Before(l.expires) && (fields["i"] == "" || c.now().Before(moment("i")))
}

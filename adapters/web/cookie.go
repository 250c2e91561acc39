package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"bobbin/adapters/internal/durable"
)

const (
	cookieName     = "hadoop.auth"
	signatureField = "&s="
	// These are the values of the field "account", which Hadoop passes over.
	plainAccount, escapedAccount = "plain", "escaped"
)

// login is what a cookie says. Its form is Hadoop's, whose clients read it, and whose servers accept it if they have the same secret.
type login struct {
	identity
	principal, kind string
	expires         time.Time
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

// OwnCookieSecret returns the secret that a node keeps in its folder, so that a restart ends no cookie. It makes one if there is none.
func OwnCookieSecret(dir *os.Root) ([]byte, error) {
	const name = "cookie-secret"
	fresh := []byte(rand.Text())
	if kept, _ := dir.ReadFile(name); len(kept) >= len(fresh) {
		return kept, nil
	}
	return fresh, durable.Replace(dir, name, fresh)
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

// isUnfit reports whether a character could make a name pass for other fields.
func isUnfit(c rune) bool { return strings.ContainsRune(`&";\`, c) || unicode.IsControl(c) }

// set gives no cookie for an unfit name, except to Hadoop's clients, which have no other way to give one.
func (c cookies) set(w http.ResponseWriter, r *http.Request, l login) {
	form := ""
	if strings.ContainsFunc(l.user+l.principal, isUnfit) {
		if !l.byAccount {
			return
		}
		l.user, l.principal, form = url.QueryEscape(l.user), url.QueryEscape(l.principal), escapedAccount
	} else if l.byAccount {
		form = plainAccount
	}
	text := fmt.Sprintf("u=%s&p=%s&t=%s", l.user, l.principal, l.kind)
	if form != "" {
		text += "&account=" + form
	}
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

// resume returns the holder of a good cookie of this kind, or nobody.
func (c cookies) resume(w http.ResponseWriter, r *http.Request, kind string) identity {
	for pair := range strings.SplitSeq(strings.Join(r.Header["Cookie"], ";"), ";") {
		value, ours := strings.CutPrefix(strings.TrimSpace(pair), cookieName+"=")
		if l, good := c.verify(strings.Trim(value, `"`)); ours && good && l.kind == kind {
			if c.CookieIdle > 0 {
				c.set(w, r, l)
			}
			return l.identity
		}
	}
	return identity{}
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
	if fields["account"] == escapedAccount {
		fields["u"], _ = url.QueryUnescape(fields["u"])
		fields["p"], _ = url.QueryUnescape(fields["p"])
	}
	l = login{identity: identity{user: fields["u"], byAccount: fields["account"] != ""}, principal: fields["p"], kind: fields["t"], expires: moment("e")}
	return l, c.now().Before(l.expires) && (fields["i"] == "" || c.now().Before(moment("i")))
}

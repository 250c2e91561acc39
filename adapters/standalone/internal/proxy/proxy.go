// Package proxy shows ApplicationMasters' web pages, as a ResourceManager's web proxy does.
package proxy

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"bobbin/domain"
	"bobbin/domain/https"
)

// Route leads to one application.
type Route struct {
	App domain.AppID
	// Address is the host:port that the application has registered. No other is ever contacted.
	Address string
	// Scheme is http or https. If it is empty, the master's first answer decides.
	Scheme string
	TLS    *tls.Config
}

// Base returns the path beneath which an application's pages appear.
func Base(app domain.AppID) string { return "/proxy/" + app.String() }

// New returns a proxy for viewers on this host. It tells refused why it could not show a page.
func New(policy https.Policy, routes []Route, refused func(error)) http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.Handle(Base(route.App)+"/", http.StripPrefix(Base(route.App), newRelay(policy, route, refused)))
	}
	if len(routes) == 1 {
		mux.Handle("/{$}", http.RedirectHandler(Base(routes[0].App)+"/", http.StatusFound))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isLocal(r.Host) {
			mux.ServeHTTP(w, r)
		} else { // or a web site whose name resolves to this host could read the pages
			http.Error(w, "This proxy answers only to localhost and to IP addresses.", http.StatusMisdirectedRequest)
		}
	})
}

func isLocal(authority string) bool {
	host := (&url.URL{Host: authority}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || strings.EqualFold(host, "localhost")
}

// passed lists all that a master learns of a viewer's headers. Any other might be a credential.
var passed = []string{
	"Accept", "Accept-Charset", "Accept-Encoding", "Accept-Language", "Cache-Control", "Content-Encoding", "Content-Type", "Origin", "User-Agent",
	"Access-Control-Request-Headers", "Access-Control-Request-Method", "Last-Event-Id", "X-Requested-With",
	"If-Match", "If-Modified-Since", "If-None-Match", "If-Range", "If-Unmodified-Since", "Range",
	"Connection", "Upgrade", "Sec-Websocket-Extensions", "Sec-Websocket-Key", "Sec-Websocket-Version",
}

func newRelay(policy https.Policy, route Route, refused func(error)) http.Handler {
	d := &dialer{route: route, policy: policy}
	return &httputil.ReverseProxy{
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0), // it tells only of viewers and masters that hang up
		Transport: &http.Transport{
			DialTLSContext:     func(ctx context.Context, _, _ string) (net.Conn, error) { return d.dial(ctx) },
			DisableCompression: true, IdleConnTimeout: idleTime,
		},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "https", route.Address, ""
			r.Out.URL.RawQuery, r.Out.Trailer = withoutToken(r.Out.URL.RawQuery), nil
			maps.DeleteFunc(r.Out.Header, func(name string, _ []string) bool { return !slices.Contains(passed, name) })
		},
		ModifyResponse: func(response *http.Response) error {
			// Browsers share cookies among a host's ports, and would give a password to whoever asks under the proxy's name.
			response.Header.Del("Set-Cookie")
			response.Header.Del("Www-Authenticate")
			if location := response.Header.Get("Location"); location != "" {
				response.Header.Set("Location", route.outward(location))
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			if err = fmt.Errorf("the proxy cannot show %s at %s: %w", route.App, route.Address, err); r.Context().Err() == nil {
				refused(err)
			}
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
}

// withoutToken drops the parameter in which Hadoop's clients send a delegation token.
func withoutToken(query string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		escaped, _, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(escaped)
		return strings.EqualFold(name, "delegation")
	}), "&")
}

// outward turns a redirection within the master into one within the proxy. The proxy itself follows none.
func (r Route) outward(location string) string {
	to, err := url.Parse(location)
	if err != nil || to.Host != r.Address && (to.Host != "" || !strings.HasPrefix(to.Path, "/")) {
		return location
	}
	to.Scheme, to.Host, to.User = "", "", nil
	if base := Base(r.App); to.Path != base && !strings.HasPrefix(to.Path, base+"/") {
		return base + to.String()
	}
	return to.String()
}

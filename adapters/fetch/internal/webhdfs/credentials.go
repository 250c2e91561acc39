package webhdfs

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/tokenfile"
	"bobbin/adapters/kerberos"
)

// credentials are what a session shows a NameNode. A DataNode gets only what the NameNode puts in its redirection.
type credentials struct {
	user string
	// tokens are tried in turn. The first is in use.
	tokens []tokenfile.Token
	login  *kerberos.Login
	// claims means that the user's name is sent, for a server that wants no more.
	claims bool
}

func (s *Scheme) credentialsFor(ctx context.Context, who dfs.Identity, service tokenfile.Service) (credentials, error) {
	security, err := ipc.ReadSecurity(s.settings)
	c := credentials{user: who.User, claims: !security.Kerberos || security.AllowSimple}
	switch {
	case err != nil || !security.Kerberos:
	case who.Login != nil:
		c.login = who.Login
	default:
		if c.tokens, err = service.Select(ctx, who.Tokens); c.claims {
			c.claims, err = len(c.tokens) == 0, nil
		}
	}
	return c, err
}

func (c *credentials) addTo(query url.Values) {
	if len(c.tokens) > 0 {
		query.Set("delegation", c.tokens[0].URLString())
	} else if c.claims {
		query.Set("user.name", c.user)
	}
}

// turnToNextToken reports whether there is one.
func (c *credentials) turnToNextToken() bool {
	if len(c.tokens) < 2 {
		return false
	}
	c.tokens = c.tokens[1:]
	return true
}

// prove adds the login's ticket to a request, and returns the check of the response.
func (c *credentials) prove(request *http.Request) (kerberos.Verify, error) {
	if c.login == nil {
		return believe, nil
	}
	verify, err := c.login.Negotiate(request)
	if err != nil && c.claims { // the realm need not know a server that wants no ticket
		return believe, nil
	}
	return func(status int, header http.Header) error {
		err := verify(status, header)
		// A certificate is proof enough. An error needs none, unless it is about the ticket.
		excused := c.claims || request.URL.Scheme == "https" || status >= http.StatusBadRequest
		if err == kerberos.ErrUnproven && excused { //nolint:errorlint // one that is wrapped is a refusal
			return nil
		}
		return err
	}, err
}

func believe(int, http.Header) error { return nil }

// tokenRefusedError is a token that has expired or was cancelled.
type tokenRefusedError struct{ error }

// withoutSecrets cuts a server's message short where it begins to repeat the request.
func withoutSecrets(message string) string {
	message, _, _ = strings.Cut(message, "\n")
	message, _, _ = strings.Cut(message, "delegation=")
	return message
}

var errUnauthorized = errors.New("the server demands authentication, and did not accept ours")

// Package kms has Hadoop's key management server unwrap the keys of files in encryption zones.
package kms

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"bobbin/adapters/internal/tokenfile"
	"bobbin/adapters/kerberos"
)

// longestAnswer is far above any key's.
const longestAnswer = 64 << 10

// Wrapped is a file's key, under a version of its zone's.
type Wrapped struct {
	Name, Version string
	IV, Material  []byte
}

// Caller is who asks. Under Kerberos that takes a Login, or else a token among Tokens.
type Caller struct {
	User     string
	Kerberos bool
	Tokens   [][]byte
	// Login is only for a server that the site names.
	Login *kerberos.Login
}

// provider is one KMS, which may have several hosts.
type provider struct {
	uri, scheme, path string
	servers           []string
}

var providerURI = regexp.MustCompile(`^(kms://(https?)@([^/:@]+)(?::(\d+))?(/[^?#]*)?)(?:#.*)?$`)

const mostServers = 16

func parseProvider(uri string) (provider, error) {
	parts := providerURI.FindStringSubmatch(strings.TrimSpace(uri))
	if parts == nil || strings.Count(parts[3], ";") >= mostServers {
		return provider{}, fmt.Errorf("%w: its key provider, %.200q, is no KMS, such as kms://https@HOST:9600/kms", fs.ErrPermission, uri)
	}
	p := provider{uri: parts[1], scheme: parts[2], path: strings.TrimSuffix(parts[5], "/")}
	for host := range strings.SplitSeq(parts[3], ";") {
		p.servers = append(p.servers, net.JoinHostPort(host, cmp.Or(parts[4], map[string]string{"http": "80", "https": "443"}[p.scheme])))
	}
	return p, nil
}

// Unwrap returns a file's key. It asks each of a provider's servers in turn. A refusal is an [fs.ErrPermission].
func Unwrap(ctx context.Context, transport http.RoundTripper, uri string, who Caller, key Wrapped) (plain []byte, err error) {
	p, err := parseProvider(uri)
	if err != nil {
		return nil, err
	}
	proofs, err := p.proofsOf(ctx, who)
	if err != nil {
		return nil, err
	}
	var outage, refusal error
	for _, server := range p.servers {
		for _, prove := range proofs { // a token may have expired, or be known to only one server
			if plain, err = p.ask(ctx, transport, server, prove, key); err == nil {
				return plain, nil
			}
			if err = fmt.Errorf("the KMS at %s, asked for the key %q as %q: %w", server, key.Name, who.User, err); !errors.Is(err, fs.ErrPermission) {
				outage = err
				break
			}
			refusal = err
		}
	}
	return nil, cmp.Or(outage, refusal) // while one is down, the others' word is not the last
}

// proof says in a request who makes it.
type proof func(*http.Request) error

func (p provider) proofsOf(ctx context.Context, who Caller) (proofs []proof, _ error) {
	switch {
	case !who.Kerberos:
		return []proof{func(r *http.Request) error {
			r.URL.RawQuery += "&user.name=" + url.QueryEscape(who.User)
			return nil
		}}, nil
	case who.Login != nil:
		return []proof{func(r *http.Request) error {
			_, err := who.Login.Negotiate(r)
			return err
		}}, nil
	}
	tokens, err := tokenfile.Service{Kind: "kms-dt", Logical: p.uri, Addresses: p.servers}.Select(ctx, who.Tokens)
	for _, token := range tokens {
		proofs = append(proofs, func(r *http.Request) error {
			r.Header.Set("X-Hadoop-Delegation-Token", token.URLString())
			return nil
		})
	}
	return proofs, err
}

// ask follows no redirection, which could lead a proof elsewhere.
func (p provider) ask(ctx context.Context, transport http.RoundTripper, server string, prove proof, key Wrapped) ([]byte, error) {
	body, _ := json.Marshal(map[string]any{"name": key.Name, "iv": key.IV, "material": key.Material}) // texts and bytes can be encoded
	address := p.scheme + "://" + server + p.path + "/v1/keyversion/" + url.PathEscape(key.Version) + "/_eek?eek_op=decrypt"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if err := prove(request); err != nil {
		return nil, err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return readAnswer(response.StatusCode, response.Body)
}

func readAnswer(status int, body io.Reader) ([]byte, error) {
	var answer struct {
		Material        string
		RemoteException struct{ Exception, Message string }
	}
	err := json.NewDecoder(io.LimitReader(body, longestAnswer)).Decode(&answer)
	switch thrown := answer.RemoteException; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden && thrown.Exception != "AuthorizationException":
		return nil, fmt.Errorf("%w: it does not take the caller's proof, and answers %d", fs.ErrPermission, status) // its words would quote a token
	case status == http.StatusForbidden:
		return nil, fmt.Errorf("%w: %.300s", fs.ErrPermission, thrown.Message)
	case status != http.StatusOK:
		return nil, fmt.Errorf("it answers %d %.100s", status, thrown.Exception)
	case err != nil:
		return nil, errors.New("its answer is no key")
	}
	// Releases differ in the alphabet, and in the padding.
	key, err := base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(answer.Material))
	if err != nil || len(key) == 0 {
		return nil, errors.New("its answer is no key")
	}
	return key, nil
}

package oci

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"bobbin/adapters/internal/tokenfile"
)

// tokenKind has a registry's URL as its service, and the "auth" of a config.json as its password.
const tokenKind = "DOCKER_CLIENT_CREDENTIAL_TOKEN"

// apiHost returns where a registry answers, which for one well-known name is elsewhere.
func apiHost(host string) string { return registry.Reference{Registry: host}.Host() }

func hostOf(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	host, _, _ := strings.Cut(address, "/")
	return strings.ToLower(host)
}

// isFor reports whether an address, as "docker login" writes it, is a registry's.
func isFor(host, address string) bool {
	return hostOf(address) == host || hostOf(address) == hostOf(credentials.ServerAddressFromHostname(apiHost(host)))
}

// AuthInTokens returns what a token file has for a registry, or "".
func AuthInTokens(file []byte, host string) (string, error) {
	tokens, err := tokenfile.Parse(file)
	for _, token := range tokens {
		if token.Kind == tokenKind && isFor(host, token.Service) {
			return string(token.Password), nil
		}
	}
	return "", err
}

// AuthInConfig returns what a config.json has for a registry, or "".
func AuthInConfig(file io.Reader, host string) (string, error) {
	var config struct {
		Auths map[string]struct{ Auth string }
	}
	content, err := readAll(file)
	if err != nil {
		return "", err
	}
	if json.Unmarshal(content, &config) != nil { // the parser's words could repeat a password
		return "", errors.New("it cannot be read as Docker's config.json")
	}
	for _, address := range slices.Sorted(maps.Keys(config.Auths)) {
		if entry := config.Auths[address]; isFor(host, address) && entry.Auth != "" {
			return entry.Auth, nil
		}
	}
	return "", nil
}

func decodeAuth(encoded string) (auth.Credential, error) {
	plain, err := base64.StdEncoding.DecodeString(encoded)
	user, password, found := strings.Cut(string(plain), ":")
	if encoded != "" && (err != nil || !found) {
		return auth.EmptyCredential, errors.New("the job's credentials for the registry are not USER:PASSWORD in base64")
	}
	return auth.Credential{Username: user, Password: password}, nil
}

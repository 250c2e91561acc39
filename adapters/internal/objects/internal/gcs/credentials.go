package gcs

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects/internal/rest"
	"bobbin/adapters/internal/webclient"
)

const (
	scope       = "https://www.googleapis.com/auth/devstorage.read_write"
	tokenServer = "https://oauth2.googleapis.com/token"
	// metadataHost is an address, since the name for it would go to a DNS server.
	metadataHost = "169.254.169.254"

	// These are no settings: they hold what [ReadKeyFile] has found.
	keyFileContent, keyFileFault = "gs.keyfile.content", "gs.keyfile.fault"
)

// account has the fields of Google's key files.
type account struct {
	Type         string `json:"type"`
	TokenServer  string `json:"token_uri"`
	Email        string `json:"client_email"`
	KeyID        string `json:"private_key_id"`
	Key          string `json:"private_key"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	RefreshToken string `json:"refresh_token"`
}

// keyFileOf returns the file that has the credentials, if any does. Without a type, the connector's older releases go by what is set.
func keyFileOf(settings, site fsconf.Settings) string {
	named, standard := settings.Get("auth.service.account.json.keyfile"), site.Get("env.GOOGLE_APPLICATION_CREDENTIALS")
	return map[string]string{"SERVICE_ACCOUNT_JSON_KEYFILE": named, "APPLICATION_DEFAULT": standard, "": cmp.Or(named, standard)}[settings.Get("auth.type")]
}

// ReadKeyFile adds its content to the settings, or why it has none.
func ReadKeyFile(site fsconf.Settings, read func(string) ([]byte, error)) {
	if file := keyFileOf(settingsOf(site), site); file != "" {
		content, err := read(file)
		site[keyFileContent] = string(content)
		if err != nil {
			site[keyFileFault] = err.Error()
		}
	}
}

// unsupported are the options that choose an identity which Bobbin cannot have. To pass over one would be to act as another.
var unsupported = []string{
	"auth.impersonation.service.account", "auth.access.token.provider", "auth.access.token.provider.impl", "auth.service.account.keyfile",
}

func chooseCredentials(settings, site fsconf.Settings, web webclient.Options) (func(*http.Request) error, error) {
	for _, option := range unsupported {
		if settings.Get(option) != "" {
			return nil, errors.New(keyPrefix + option + " is not supported; use the machine's service account or a JSON key file")
		}
	}
	who := account{
		Email: settings.Get("auth.service.account.email"), KeyID: settings.Get("auth.service.account.private.key.id"),
		Key:      strings.ReplaceAll(settings.Get("auth.service.account.private.key"), `\n`, "\n"),
		ClientID: settings.Get("auth.client.id"), ClientSecret: settings.Get("auth.client.secret"), RefreshToken: settings.Get("auth.refresh.token"),
	}
	switch kind, file := settings.Get("auth.type"), keyFileOf(settings, site); {
	case kind == "UNAUTHENTICATED", kind == "" && !settings.Bool("auth.service.account.enable", true) && settings.Bool("auth.null.enable", false):
		return func(*http.Request) error { return nil }, nil
	case kind == "USER_CREDENTIALS":
		who.Type = "authorized_user"
	case kind == "" && who.Key != "":
		who.Type = "service_account"
	case site[keyFileFault] != "":
		return nil, errors.New("read Google's key file: " + site[keyFileFault])
	case file != "":
		if json.Unmarshal([]byte(site[keyFileContent]), &who) != nil {
			return nil, fmt.Errorf("%s is not one of Google's JSON key files", file)
		}
	case kind == "SERVICE_ACCOUNT_JSON_KEYFILE":
		return nil, errors.New(keyPrefix + "auth.service.account.json.keyfile must name a file")
	case kind == "", kind == "COMPUTE_ENGINE", kind == "APPLICATION_DEFAULT":
		return machineAccount(cmp.Or(site.Get("env.GCE_METADATA_HOST"), metadataHost), web), nil
	default:
		return nil, fmt.Errorf("%sauth.type is %.60q, which is not supported", keyPrefix, kind)
	}
	who.TokenServer = cmp.Or(settings.Get("token.server.url"), who.TokenServer, tokenServer)
	return who.signer(web)
}

func machineAccount(host string, web webclient.Options) func(*http.Request) error {
	return rest.Bearer("the machine's metadata service", web.ForMetadata(), func() (rest.Request, error) {
		location := "http://" + host + "/computeMetadata/v1/instance/service-accounts/default/token"
		return rest.Request{Method: http.MethodGet, URL: location, Header: http.Header{"Metadata-Flavor": {"Google"}}}, nil
	})
}

func (a account) signer(web webclient.Options) (func(*http.Request) error, error) {
	switch a.Type {
	case "authorized_user":
		return rest.Bearer("Google for the refresh token", web, func() (rest.Request, error) {
			return rest.Form(a.TokenServer, url.Values{
				"grant_type": {"refresh_token"}, "client_id": {a.ClientID}, "client_secret": {a.ClientSecret}, "refresh_token": {a.RefreshToken},
			}), nil
		}), nil
	case "service_account":
		key := parseKey(a.Key)
		if key == nil {
			return nil, fmt.Errorf("the private key of %s is not an RSA key in PKCS #8 and PEM", a.Email)
		}
		return rest.Bearer("Google for "+a.Email, web, func() (rest.Request, error) {
			assertion, err := a.assert(key)
			return rest.Form(a.TokenServer, url.Values{"grant_type": {"urn:ietf:params:oauth:grant-type:jwt-bearer"}, "assertion": {assertion}}), err
		}), nil
	default:
		return nil, fmt.Errorf("the key file has the type %.40q, and only service_account and authorized_user are supported", a.Type)
	}
}

// assert returns a JSON Web Token that asks for an hour's access, which is the longest.
func (a account) assert(key *rsa.PrivateKey) (string, error) {
	encode, now := base64.RawURLEncoding.EncodeToString, time.Now()
	header, _ := json.Marshal(map[string]string{"alg": "RS256", "typ": "JWT", "kid": a.KeyID})
	claims, _ := json.Marshal(map[string]any{"iss": a.Email, "scope": scope, "aud": a.TokenServer, "iat": now.Unix(), "exp": now.Add(time.Hour).Unix()})
	text := encode(header) + "." + encode(claims)
	digest := sha256.Sum256([]byte(text))
	signature, err := rsa.SignPKCS1v15(nil, key, crypto.SHA256, digest[:])
	return text + "." + encode(signature), err
}

func parseKey(text string) *rsa.PrivateKey {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	key, _ := parsed.(*rsa.PrivateKey)
	return key
}

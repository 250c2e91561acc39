package azure

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"bobbin/adapters/internal/objects/bucket"
	"bobbin/adapters/internal/objects/internal/rest"
	"bobbin/adapters/internal/webclient"
)

const (
	resource         = "https://storage.azure.com/"
	identityEndpoint = "http://169.254.169.254/metadata/identity/oauth2/token"
	refreshEndpoint  = "https://login.microsoftonline.com/Common/oauth2/token"
)

type signer = func(*http.Request) error

// usesOAuth is never so for WASB, which knows only keys and signatures.
func (a account) usesOAuth() bool { return !a.isWASB && a.get("account.auth.type") == "OAuth" }

func (a account) chooseCredentials(web webclient.Options) (signer, error) {
	switch kind, signature := a.get("account.auth.type"), a.get("sas"); {
	case a.isWASB && signature != "":
		return withSignature(signature), nil
	case a.isWASB, kind == "", kind == "SharedKey":
		return a.sharedKey()
	case a.usesOAuth():
		return a.oauth(web)
	case kind == "SAS" && a.get("sas.fixed.token") != "":
		return withSignature(a.get("sas.fixed.token")), nil
	default:
		return nil, fmt.Errorf("%s is %.20q, which needs a Java class; use SharedKey, OAuth, or SAS with %ssas.fixed.token", a.keyOf("account.auth.type"), kind, keyPrefix)
	}
}

func withSignature(signature string) signer {
	return func(request *http.Request) error {
		request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&"+strings.TrimPrefix(signature, "?"), "&")
		return nil
	}
}

func (a account) sharedKey() (signer, error) {
	setting := a.keyOf("account.key")
	text := a.site.Get(setting)
	switch provider := a.get("account.keyprovider"); {
	case text == "":
		return nil, fmt.Errorf("the node has no credentials for the account: set %saccount.key.%s, or %saccount.auth.type", keyPrefix, a.host, keyPrefix)
	case provider == "", bucket.ClassName(provider) == "SimpleKeyProvider":
	case bucket.ClassName(provider) != shellProvider:
		return nil, fmt.Errorf("%s names %s, which is not supported", a.keyOf("account.keyprovider"), provider)
	case a.site[faultPrefix+setting] != "":
		return nil, fmt.Errorf("decrypt %s by %sshellkeyprovider.script: %s", setting, keyPrefix, a.site[faultPrefix+setting])
	default:
		text = a.site.Get(decryptedPrefix + setting)
	}
	key, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(key) == 0 {
		return nil, fmt.Errorf("%s gives no key in Base64", setting)
	}
	return func(request *http.Request) error {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(signedText(a.name, request)))
		request.Header.Set("Authorization", "SharedKey "+a.name+":"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		return nil
	}, nil
}

// signedText is the form of a request that the Shared Key scheme signs.
func signedText(account string, request *http.Request) string {
	header := request.Header.Clone()
	if request.ContentLength > 0 {
		header.Set("Content-Length", strconv.FormatInt(request.ContentLength, 10))
	}
	lines := []string{request.Method}
	for _, name := range []string{
		"Content-Encoding", "Content-Language", "Content-Length", "Content-MD5", "Content-Type", "Date",
		"If-Modified-Since", "If-Match", "If-None-Match", "If-Unmodified-Since", "Range",
	} {
		lines = append(lines, header.Get(name))
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if strings.HasPrefix(name, "X-Ms-") {
			lines = append(lines, strings.ToLower(name)+":"+header.Get(name))
		}
	}
	lines = append(lines, "/"+account+request.URL.EscapedPath())
	query := request.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		lines = append(lines, name+":"+query.Get(name))
	}
	return strings.Join(lines, "\n")
}

func (a account) oauth(web webclient.Options) (signer, error) {
	fields := url.Values{"resource": {resource}}
	if id := a.get("account.oauth2.client.id"); id != "" {
		fields.Set("client_id", id)
	}
	issuer, needed := "Microsoft Entra ID", []string{"account.oauth2.client.id"}
	var request rest.Request
	switch provider := a.get("account.oauth.provider.type"); bucket.ClassName(provider) {
	case "MsiTokenProvider":
		issuer, needed, web = "the machine's managed identity", nil, web.ForMetadata()
		fields.Set("api-version", "2018-02-01")
		location := cmp.Or(a.get("account.oauth2.msi.endpoint"), identityEndpoint) + "?" + fields.Encode()
		request = rest.Request{Method: http.MethodGet, URL: location, Header: http.Header{"Metadata": {"true"}}}
	case "ClientCredsTokenProvider":
		needed = append(needed, "account.oauth2.client.secret", "account.oauth2.client.endpoint")
		endpoint := a.get("account.oauth2.client.endpoint")
		if strings.Contains(endpoint, "/oauth2/v2.0/") {
			fields.Del("resource")
			fields.Set("scope", resource+".default")
		}
		fields.Set("grant_type", "client_credentials")
		fields.Set("client_secret", a.get("account.oauth2.client.secret"))
		request = rest.Form(endpoint, fields)
	case "RefreshTokenBasedTokenProvider":
		needed = append(needed, "account.oauth2.refresh.token")
		fields.Set("grant_type", "refresh_token")
		fields.Set("refresh_token", a.get("account.oauth2.refresh.token"))
		request = rest.Form(cmp.Or(a.get("account.oauth2.refresh.token.endpoint"), refreshEndpoint), fields)
	default:
		return nil, fmt.Errorf("%s is %q, and only MsiTokenProvider, ClientCredsTokenProvider and RefreshTokenBasedTokenProvider are supported",
			a.keyOf("account.oauth.provider.type"), provider)
	}
	for _, option := range needed {
		if a.get(option) == "" {
			return nil, fmt.Errorf("the node has no credentials for the account: set %s", a.keyOf(option))
		}
	}
	return rest.Bearer(issuer, web, func() (rest.Request, error) { return request, nil }), nil
}

package objects

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bobbin/adapters/internal/fsconf"
)

const (
	secret    = "hunter2"
	container = "abfs://data@acme.dfs.example"
)

// cloud is a mock of the stores, their token servers and their metadata services. No test has settings that lead anywhere else.
type cloud struct {
	settings fsconf.Settings
	url      string
	grants   atomic.Int32
	// proof is what the store was last shown.
	proof atomic.Value
}

func startCloud(t *testing.T, grants func(*http.Request) bool) *cloud {
	c := &cloud{}
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, role, asksRole := strings.Cut(r.URL.Path, "/security-credentials/"); {
		case r.URL.Path == "/latest/api/token":
			fmt.Fprint(w, "session")
		case !asksRole && !strings.HasSuffix(r.URL.Path, "/token"):
			c.proof.Store(r.Header.Get("Authorization") + r.Header.Get("X-Amz-Security-Token") + r.URL.RawQuery)
			w.WriteHeader(http.StatusNotFound)
		case !grants(r):
			http.Error(w, `{"error": "invalid_client", "error_description": "`+secret+`"}`, http.StatusUnauthorized)
		case asksRole && role == "":
			fmt.Fprint(w, "worker")
		default:
			c.grants.Add(1)
			fmt.Fprint(w, `{"access_token": "granted", "expires_in": "3600",
				"Code": "Success", "AccessKeyId": "id", "SecretAccessKey": "key", "Token": "granted", "Expiration": "2999-01-01T00:00:00Z"}`)
		}
	})
	plain, secure := httptest.NewServer(handler), httptest.NewTLSServer(handler)
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	trusted := filepath.Join(t.TempDir(), "trusted.pem")
	if err := os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	c.url, c.settings = plain.URL, fsconf.Settings{
		"bobbin.localizer.trusted-certificates": trusted,
		"fs.s3a.endpoint":                       plain.URL, "fs.s3a.endpoint.region": "here", "env.AWS_EC2_METADATA_SERVICE_ENDPOINT": plain.URL,
		"fs.gs.storage.root.url": plain.URL, "fs.gs.token.server.url": plain.URL + "/token", "env.GCE_METADATA_HOST": plain.Listener.Addr().String(),
		"fs.azure.abfs.endpoint": secure.Listener.Addr().String(), "fs.azure.account.oauth2.msi.endpoint": plain.URL + "/token",
		"fs.azure.account.oauth2.client.endpoint": plain.URL + "/token", "fs.azure.account.oauth2.refresh.token.endpoint": plain.URL + "/token",
	}
	return c
}

// ask asks twice for a missing object. A key file's name is its content, and a key script prints its last word without "sealed".
func (c *cloud) ask(t *testing.T, location string, settings fsconf.Settings) error {
	maps.Copy(c.settings, settings)
	Unlock(c.settings, func(file string) ([]byte, error) { return []byte(file), nil }, func(command []string) ([]byte, error) {
		if key, sealed := strings.CutPrefix(command[len(command)-1], "sealed"); sealed {
			return []byte(key + "\n"), nil
		}
		return nil, errors.New("exit status 1")
	})
	b, err := New(c.settings, time.Minute).Bucket(fsconf.ParsePlace(location))
	if err != nil {
		return err
	}
	_, _ = b.Stat(t.Context(), "missing")
	_, err = b.Stat(t.Context(), "missing")
	return err
}

func oauth(provider string, more ...string) fsconf.Settings {
	settings := fsconf.Settings{
		"fs.azure.account.auth.type.acme.dfs.example": "OAuth", "fs.azure.account.oauth2.client.id": "app",
		"fs.azure.account.oauth.provider.type": "org.apache.hadoop.fs.azurebfs.oauth2." + provider,
	}
	for _, option := range more {
		settings["fs.azure.account.oauth2."+option] = secret
	}
	return settings
}

func TestEachIdentityGetsOneTokenAndNamesARefusal(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := x509.MarshalPKCS8PrivateKey(key)
	keyFile, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "node@example", "private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})),
	})
	isSigned := func(r *http.Request) bool {
		parts := append(strings.Split(r.FormValue("assertion"), "."), "", "")
		digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
		signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
		return rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], signature) == nil
	}
	has := func(name, value string) func(*http.Request) bool {
		return func(r *http.Request) bool { return r.Header.Get(name) == value || r.FormValue(name) == value }
	}
	for _, c := range []struct {
		location, issuer string
		settings         fsconf.Settings
		grants           func(*http.Request) bool
	}{
		{"s3://data", "the instance's role", nil, has("X-Aws-Ec2-Metadata-Token", "session")},
		{"gs://data", "metadata service", nil, has("Metadata-Flavor", "Google")},
		{"gs://data", "node@example", fsconf.Settings{"google.cloud.auth.service.account.json.keyfile": string(keyFile)}, isSigned},
		{"gs://data", "refresh token", fsconf.Settings{"fs.gs.auth.type": "USER_CREDENTIALS", "fs.gs.auth.refresh.token": secret}, has("refresh_token", secret)},
		{container, "managed identity", oauth("MsiTokenProvider"), has("Metadata", "true")},
		{container, "Entra", oauth("ClientCredsTokenProvider", "client.secret.acme.dfs.example"), has("client_secret", secret)},
		{container, "Entra", oauth("RefreshTokenBasedTokenProvider", "refresh.token"), has("refresh_token", secret)},
	} {
		t.Run(c.issuer, func(t *testing.T) {
			t.Parallel()
			willing := startCloud(t, c.grants)
			err := willing.ask(t, c.location, c.settings)
			if proof := fmt.Sprint(willing.proof.Load()); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(proof, "granted") || willing.grants.Load() != 1 {
				t.Errorf("got %v after %d grants, and the store saw %q", err, willing.grants.Load(), proof)
			}
			err = startCloud(t, func(*http.Request) bool { return false }).ask(t, c.location, c.settings)
			if err == nil || !strings.Contains(err.Error(), c.issuer) || strings.Contains(err.Error(), secret) {
				t.Errorf("a refusal gives %v", err)
			}
		})
	}
}

const shellProvider = "org.apache.hadoop.fs.azure.ShellDecryptionKeyProvider"

func TestKeysAndSignaturesReachTheStore(t *testing.T) {
	for _, c := range []struct {
		location, proof string
		settings        fsconf.Settings
	}{
		{"s3://data", "Credential=emr/", fsconf.Settings{"fs.s3.awsAccessKeyId": "emr", "fs.s3.awssecretaccesskey": secret}},
		{"s3://data", "Credential=s3a/", fsconf.Settings{
			"fs.s3.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem", "fs.s3.awsAccessKeyId": "emr", "fs.s3a.access.key": "s3a", "fs.s3a.secret.key": secret,
		}},
		{container, "sig=a%2B", fsconf.Settings{"fs.azure.account.auth.type": "SAS", "fs.azure.sas.fixed.token": "?sig=a%2B"}},
		{"wasbs://data@acme.blob.example", "sig=b", fsconf.Settings{"fs.azure.sas.data.acme.blob.example": "sig=b", "fs.azure.account.auth.type": "OAuth"}},
		{"wasbs://data@acme.blob.example", "SharedKey acme:", fsconf.Settings{
			"fs.azure.account.key.acme.blob.example": "sealeda2V5", "fs.azure.account.keyprovider.acme.blob.example": shellProvider, "fs.azure.shellkeyprovider.script": "a b",
		}},
	} {
		cloud := startCloud(t, func(*http.Request) bool { return false })
		if err := cloud.ask(t, c.location, c.settings); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(fmt.Sprint(cloud.proof.Load()), c.proof) {
			t.Errorf("%v: got %v, and the store saw %q", c.settings, err, cloud.proof.Load())
		}
	}
}

func TestBadCredentialsAreNamedAndNotShown(t *testing.T) {
	for _, c := range []struct {
		location, phrase string
		settings         fsconf.Settings
	}{
		{container, "set fs.azure.account.key.acme.dfs.example", nil},
		{container, "fs.azure.account.key gives no key", fsconf.Settings{"fs.azure.account.key": secret}},
		{container, "script: exit status 1", fsconf.Settings{"fs.azure.account.key": secret, "fs.azure.account.keyprovider": shellProvider, "fs.azure.shellkeyprovider.script": "a"}},
		{container, `"Custom", which needs a Java class`, fsconf.Settings{"fs.azure.account.auth.type": "Custom"}},
		{container, "set fs.azure.account.oauth2.client.secret", oauth("ClientCredsTokenProvider")},
		{"abfs://acme.dfs.example", "not the name of a container", nil},
		{"gs://data", "impersonation.service.account is not supported", fsconf.Settings{"fs.gs.auth.impersonation.service.account": "other"}},
		{"gs://data", "not an RSA key", fsconf.Settings{"fs.gs.auth.service.account.private.key": secret}},
		{"gs://data", "must name a file", fsconf.Settings{"fs.gs.auth.type": "SERVICE_ACCOUNT_JSON_KEYFILE"}},
	} {
		err := startCloud(t, func(*http.Request) bool { return false }).ask(t, c.location, c.settings)
		if err == nil || !strings.Contains(err.Error(), c.phrase) || strings.Contains(err.Error(), secret) {
			t.Errorf("got %v, want %q", err, c.phrase)
		}
	}
}

func TestNoRedirectionIsFollowed(t *testing.T) {
	elsewhere := startCloud(t, nil)
	server := httptest.NewServer(http.RedirectHandler(elsewhere.url+"/data/missing", http.StatusTemporaryRedirect))
	defer server.Close()
	for _, location := range []string{"s3a://data", "gs://data", "wasb://data@acme"} {
		err := startCloud(t, func(*http.Request) bool { return true }).ask(t, location, fsconf.Settings{
			"fs.s3a.endpoint": server.URL, "fs.gs.storage.root.url": server.URL, "fs.azure.abfs.endpoint": server.Listener.Addr().String(), "fs.azure.account.key": "a2V5",
		})
		if err == nil || !strings.Contains(err.Error(), "307") || elsewhere.proof.Load() != nil {
			t.Errorf("%s: got %v, and the other host saw %v", location, err, elsewhere.proof.Load())
		}
	}
}

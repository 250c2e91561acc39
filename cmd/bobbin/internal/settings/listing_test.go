package settings

import (
	"crypto/x509"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"software.sslmate.com/src/go-pkcs12"

	"bobbin/cmd/bobbin/internal/keys"
	"bobbin/cmd/bobbin/internal/promised"
)

func TestTheSettingsOnlyGrow(t *testing.T) {
	offered := keysOfOtherFilesAndFamilies(t)
	for _, key := range keys.All() {
		if key.Class == keys.Honoured {
			offered = append(offered, key.Name)
		}
	}
	services := []string{"hadoop.registry.rm.enabled=true", nm + "aux-services=mapreduce_shuffle", "yarn.sharedcache.enabled=true"}
	secure := append(inRealm(t), "hadoop.registry.secure=true", "hadoop.http.authentication.type=kerberos", "yarn.resourcemanager.ha.enabled=true")
	for _, context := range append(contexts(t), secure) {
		r := readIn(t, "testdata", asRoot, slices.Concat(context, services)...)
		_, _, _ = r.clustered() // a key is asked for whether or not this host suits its value
		_, _ = ForProxy(r.Config)
		_, _ = ForRegistry(r.Config, true)
		for _, name := range r.Known() {
			if _, classed := keys.Find(name); !classed {
				offered = append(offered, name)
			}
		}
	}
	promised.Check(t, "testdata/settings.txt", offered)
}

// keysOfOtherFilesAndFamilies returns those that Known cannot see. Each counts if the node differs without it.
// A family goes whole to the adapter of its file system, whose tests hold the single keys.
func keysOfOtherFilesAndFamilies(t *testing.T) (offered []string) {
	t.Helper()
	context := []string{"yarn.http.policy=HTTPS_ONLY", "dfs.http.policy=HTTPS_ONLY", "yarn.resource-types=any", resourcePrefix + "any=1"}
	settings := []string{
		"ssl.server.keystore.location=/keys", "ssl.server.keystore.password=one", "ssl.server.keystore.keypassword=two",
		"ssl.server.need.client.auth=true", "ssl.server.truststore.location=/trust", "ssl.server.truststore.password=three",
		"ssl.server.include.cipher.list=TLS_.*", "ssl.server.exclude.cipher.list=.*_CBC_.*", "ssl.server.stores.reload.interval=500",
		"ssl.client.truststore.location=" + trustStore(t, "four"), "ssl.client.truststore.password=four",
		"yarn.resource-types.*.units=G", "dfs.*=1", "fs.s3a.*=1", "fs.viewfs.*=1",
	}
	with := func(settings []string) []any {
		overrides := slices.Clone(context)
		for _, setting := range settings {
			overrides = append(overrides, strings.Replace(setting, "*", "any", strings.Count(keyOf(setting), "*")))
		}
		return outcome(t, overrides)
	}
	whole := with(settings)
	if whole == nil || !reflect.DeepEqual(whole, with(settings)) {
		t.Fatalf("the settings %q are refused, or have no one outcome", settings)
	}
	for i, setting := range settings {
		if !reflect.DeepEqual(whole, with(slices.Concat(settings[:i], settings[i+1:]))) {
			offered = append(offered, keyOf(setting))
		}
	}
	return offered
}

func keyOf(setting string) string {
	key, _, _ := strings.Cut(setting, "=")
	return key
}

func trustStore(t *testing.T, password string) (path string) {
	t.Helper()
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	content, err := pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{server.Certificate()}, password)
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(confWith(t, "trust.p12", string(content)), "trust.p12")
}

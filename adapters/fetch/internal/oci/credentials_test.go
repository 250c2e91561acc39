package oci

import (
	"strings"
	"testing"
)

const clientConfig = `{"auths": {"https://R.test/v1/": {"auth": "first"}, "r.test:5000": {"auth": "second"}, "r.test.other": {"auth": "third"}}}`

func TestCredentialsGoOnlyToTheirOwnRegistry(t *testing.T) {
	for host, want := range map[string]string{"r.test": "first", "r.test:5000": "second", "r.test:500": "", "test": ""} {
		if auth, err := AuthInConfig(strings.NewReader(clientConfig), host); auth != want || err != nil {
			t.Errorf("%s: got %q and %v", host, auth, err)
		}
	}
}

// FuzzClientConfig wants errors that repeat nothing of the file, since they reach diagnostics.
func FuzzClientConfig(f *testing.F) {
	f.Add(clientConfig)
	f.Add(`{"auths": {"r.test": {"auth": 1234567890}}}`)
	f.Fuzz(func(t *testing.T, config string) {
		auth, err := AuthInConfig(strings.NewReader(config), "r.test")
		if err == nil {
			_, err = decodeAuth(auth)
		}
		if err != nil && !strings.HasSuffix(err.Error(), "Docker's config.json") && !strings.HasSuffix(err.Error(), "in base64") && !strings.HasSuffix(err.Error(), " bytes") {
			t.Errorf("got %v", err)
		}
	})
}

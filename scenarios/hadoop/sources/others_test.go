//go:build stores

package sources_test

import (
	"testing"

	"bobbin/scenarios/internal/lab"
)

func TestGoogleCloudStorage(t *testing.T) { logStore{lab.StartGoogleBucket(t)}.testUploads(t) }

func TestAzureStorage(t *testing.T) {
	s := logStore{lab.StartAzureBucket(t)}
	s.testUploads(t)
	s.Settings["fs.azure.account.key.null.blob.localhost"] = "d3Jvbmc="
	_, err := s.save(t.Context(), newLog(t, hello), 1)
	outcome{err: err}.wantError(t, "permission denied by the store")
}

package linux

import (
	"strings"
	"testing"

	"bobbin/adapters/internal/amstore"
	"bobbin/adapters/internal/tokenfile"
	"bobbin/ports"
)

func TestAStoreArrivesWithItsPasswordAsText(t *testing.T) {
	t.Parallel()
	const password = `a'b "$(exit 1)" {{X}} é`
	r := pooledRig(t)
	equal(t, "the output", r.output(r.request(r.alice), &ports.LaunchContext{
		Argv: []string{"sh", "-c", `cat $KEYSTORE_FILE_LOCATION; echo "$KEYSTORE_PASSWORD"; stat -c '%a %U' $KEYSTORE_FILE_LOCATION
			echo "${TRUSTSTORE_FILE_LOCATION-none}"; grep -rlF "$KEYSTORE_PASSWORD" .`},
		Env:         map[string]string{"KEYSTORE_PASSWORD": "the application's"},
		Credentials: tokenfile.OfSecrets(map[string][]byte{amstore.KeyStore: []byte("store\n"), amstore.KeyStore + amstore.PasswordSuffix: []byte(password)}),
	}), lines("store", password, "600 alice", "none", "./container_tokens"))
}

func TestAStoreWithoutItsPasswordFailsTheLaunch(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	err := r.warden.Launch(t.Context(), r.request(r.alice), &ports.LaunchContext{
		Argv: []string{"true"}, Credentials: tokenfile.OfSecrets(map[string][]byte{amstore.KeyStore: []byte("store")}),
	})
	if err == nil || !strings.Contains(err.Error(), "not its password") {
		t.Errorf("got the error %v", err)
	}
}

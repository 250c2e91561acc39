package yarn

import (
	"strings"
	"testing"

	"bobbin/adapters/internal/pb"
)

func TestKeyringKeepsTheLastTwoDistinctKeys(t *testing.T) {
	keys := keyringAfter(t, 1, 2, 3, 3)
	keys.install(nil, &pb.MasterKey{KeyId: new(int32(4))})
	for id, want := range map[int32]bool{0: false, 1: false, 2: true, 3: true, 4: false} {
		if got := keys.containerTokenKey(id) != nil; got != want {
			t.Errorf("container key %d known = %v", id, got)
		}
		if got := keys.nodeTokenKey(testAttempt, id) != nil; got != want {
			t.Errorf("node key %d known = %v", id, got)
		}
	}
}

func TestKeyringTakesANewSecretUnderAnOldID(t *testing.T) {
	keys := keyringAfter(t, 1)
	keys.install(&pb.MasterKey{KeyId: new(int32(1)), Bytes: []byte("another run")}, nil)
	if got := string(keys.containerTokenKey(1).Secret); got != "another run" {
		t.Errorf("secret = %q", got)
	}
}

func TestKeyringAlgorithms(t *testing.T) {
	for algorithm, size := range map[string]int{"HmacSHA1": 20, "HmacSHA224": 28, "hmacsha256": 32, "HmacSHA384": 48, "HmacSHA512": 64} {
		keys, err := NewKeyring(algorithm)
		must(t, err)
		if got := len(keys.password(&masterKey{Secret: []byte("k")}, nil)); got != size {
			t.Errorf("%s makes passwords of %d bytes", algorithm, got)
		}
	}
	if _, err := NewKeyring("HmacSM3"); err == nil || !strings.Contains(err.Error(), `"HmacSM3"`) {
		t.Errorf("got %v, want an error that names the algorithm", err)
	}
}

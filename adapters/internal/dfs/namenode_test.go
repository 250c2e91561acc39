package dfs

import (
	"errors"
	"io/fs"
	"testing"

	"bobbin/adapters/internal/ipc"
)

func TestOnlyTheRefusalOfATokenIsFinal(t *testing.T) {
	for _, c := range []struct {
		class            string
		delegated, final bool
	}{
		{"org.apache.hadoop.security.token.SecretManager$InvalidToken", true, true},
		{"org.apache.hadoop.security.AccessControlException", true, true},
		{"org.apache.hadoop.security.AccessControlException", false, false},
		{"javax.security.sasl.SaslException", true, false},
	} {
		err := (&nameNode{route: route{delegated: c.delegated}}).refusal(&ipc.RemoteError{Class: c.class})
		if errors.Is(err, fs.ErrPermission) != c.final {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

package hdfs_test

import (
	"fmt"
	"testing"

	"bobbin/adapters/fetch"
)

// testFallBack meets a NameNode that wants no authentication, with the settings of a Kerberized site.
func (c *cluster) testFallBack(t *testing.T) {
	settings := map[string]string{"hadoop.security.authentication": "kerberos"}
	request := c.request("/data/closed/f")
	request.Tokens = []byte("HDTS\x00\x01")
	for _, field := range []string{"alias", "identifier", "password", "HDFS_DELEGATION_TOKEN", c.nameNode()} {
		request.Tokens = fmt.Appendf(request.Tokens, "%c%s", len(field), field)
	}
	run(t.Context(), t, newFetcher(t, fetch.Options{Settings: settings}), request).wantError(t, "asks for SIMPLE", "fallback-to-simple-auth-allowed")

	settings["ipc.client.fallback-to-simple-auth-allowed"] = "true"
	for _, tokens := range [][]byte{request.Tokens, nil} {
		request.Tokens = tokens
		run(t.Context(), t, newFetcher(t, fetch.Options{Settings: settings}), request).wantFile(t, ".", c.files["closed/f"])
	}
}

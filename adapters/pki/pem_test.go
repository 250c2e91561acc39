package pki

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
)

func TestAKeyAndItsChainCanBeInPEM(t *testing.T) {
	own, other := issue("node", nil), issue("other", nil)
	disk := files{
		"key":   pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(own.PrivateKey))}),
		"chain": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Leaf.Raw}),
		"other": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: other.Leaf.Raw}),
	}
	config := must(Server{KeyFile: "key", ChainFile: "chain"}.Config(t.Context(), disk.read, nil))
	if !bytes.Equal(config.Certificates[0].Certificate[0], own.Leaf.Raw) {
		t.Error("the server has another certificate")
	}
	for chain, phrase := range map[string]string{"other": "does not match", "missing": "does not exist"} {
		_, err := Server{KeyFile: "key", ChainFile: chain}.Config(t.Context(), disk.read, nil)
		if err == nil || !strings.Contains(err.Error(), "the key key with the chain "+chain) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("with the chain %q: %v", chain, err)
		}
	}
}

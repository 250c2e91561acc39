package cluster

import (
	"crypto/tls"
	"os/exec"
	"path/filepath"
	"testing"
)

// One store is on a disk and one in HDFS, and the key has a password of its own.
func (c *cluster) takesPasswordsFromProviders(t *testing.T) {
	dir := t.TempDir()
	keys, local, remote := filepath.Join(dir, "node.jks"), "localjceks://file"+dir+"/node.jceks", "jceks://hdfs/user/yarn/node.jceks"
	must(t, c.MakeHome("yarn"))
	const credential = "org.apache.hadoop.security.alias.CredentialShell"
	for _, command := range []*exec.Cmd{
		exec.Command("keytool", "-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-keystore", keys, "-storetype", "jks", "-storepass", "of the store", "-keypass", "of the key"),
		c.Command(t.Context(), "yarn", credential, "create", "ssl.server.keystore.password", "-value", "of the store", "-provider", local),
		c.Command(t.Context(), "yarn", credential, "create", "ssl.server.keystore.keypassword", "-value", "of the key", "-provider", remote),
	} {
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	address := "127.0.0.1:" + c.SparePort()
	c.startNode(t, "yarn.http.policy=HTTP_AND_HTTPS", "yarn.nodemanager.webapp.https.address="+address, "ssl.server.keystore.location="+keys,
		"hadoop.security.credential.provider.path="+local+","+remote, "hadoop.security.credential.clear-text-fallback=false")
	connection, err := tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true})
	must(t, err)
	defer connection.Close()
	if name := connection.ConnectionState().PeerCertificates[0].Subject.CommonName; name != "localhost" {
		t.Errorf("the node shows a certificate of %q", name)
	}
}

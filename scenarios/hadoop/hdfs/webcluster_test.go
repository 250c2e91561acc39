package hdfs_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/user"
	"path"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"bobbin/adapters/fetch"
	"bobbin/adapters/fetch/fetchtest"
	"bobbin/scenarios/internal/lab"
)

// webCluster is HDFS with three DataNodes, and WebHDFS over both HTTP and HTTPS.
type webCluster struct {
	cluster
	striped     []byte
	certificate string
}

func startWebCluster(t *testing.T) *webCluster {
	t.Helper()
	c := &webCluster{striped: noise(7, 5*blockSize+12345)} // three block groups, and a last stripe that is not full
	c.files = map[string][]byte{
		"small": []byte("hello\n"), "empty": nil, "blocks": noise(1, 3*blockSize+777),
		oddName: []byte("odd"), "odd/a;b=c&d": []byte("matrix"), "odd/e\u0301": []byte("decomposed"), "odd/\u00e9": []byte("composed!!"),
		"closed/f": []byte("behind a closed door"), "own": []byte("for its owner"), "large.zip": fetchtest.Zip(t),
	}
	for i := range 7 {
		c.files["many/"+strconv.Itoa(i)] = []byte{byte(i)}
	}
	local, striped := t.TempDir(), filepath.Join(t.TempDir(), "striped")
	for name, content := range c.files {
		check(t, os.MkdirAll(filepath.Join(local, path.Dir(name)), 0o700))
		check(t, os.WriteFile(filepath.Join(local, name), content, 0o600))
	}
	check(t, os.WriteFile(striped, c.striped, 0o600))

	settings := mountTables("hdfs://")
	maps.Copy(settings, map[string]string{
		"dfs.blocksize": strconv.Itoa(blockSize), "dfs.ls.limit": "3", "dfs.replication": "3",
		"dfs.http.policy": "HTTP_AND_HTTPS", "dfs.datanode.https.address": "localhost:0",
		"dfs.namenode.redundancy.considerLoad": "false", // or a busy DataNode is left out of a stripe
		"hadoop.security.key.provider.path":    "jceks://file" + filepath.Join(t.TempDir(), "keys.jceks"),
	})
	c.lab = lab.ForTest(t, lab.Options{Settings: settings})
	c.makeCertificate(t)
	mustRun(t, c.lab.Command(t.Context(), "", "org.apache.hadoop.crypto.key.KeyShell", "create", "zone-key"))
	check(t, c.lab.Start(lab.NameNode, lab.DataNode))
	startProgram(t, c.lab.Command(t.Context(), "", "testdata/Striped.java", append([]string{local, striped, "zone-key"}, viewURLs...)...)).line(t)

	account, err := user.Current()
	check(t, err)
	c.admin, err = hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{c.nameNode()}, User: account.Username})
	check(t, err)
	t.Cleanup(func() { check(t, c.admin.Close()) })
	for name, mode := range map[string]os.FileMode{"/data/closed": 0o700, "/data/own": 0o600} {
		check(t, c.admin.Chown(name, "alice", "alice"))
		check(t, c.admin.Chmod(name, mode))
	}
	return c
}

func (c *webCluster) makeCertificate(t *testing.T) {
	t.Helper()
	store := filepath.Join(c.lab.ConfDir(), "server.p12")
	c.certificate = filepath.Join(c.lab.ConfDir(), "server.pem")
	for _, args := range [][]string{
		{"-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "san=dns:localhost"},
		{"-exportcert", "-rfc", "-file", c.certificate},
	} {
		mustRun(t, exec.CommandContext(t.Context(), "keytool", append(args, "-keystore", store, "-storepass", "password")...))
	}
	const property = "<property><name>ssl.server.keystore.%s</name><value>%s</value></property>"
	text := fmt.Sprintf("<configuration>"+property+property+"</configuration>", "location", store, "password", "password")
	check(t, os.WriteFile(filepath.Join(c.lab.ConfDir(), "ssl-server.xml"), []byte(text), 0o600))
}

// fetcher has the site's addresses and certificate, and these settings over them.
func (c *webCluster) fetcher(t *testing.T, overrides map[string]string) *fetch.Fetcher {
	t.Helper()
	settings := map[string]string{fetch.CertificatesKey: c.certificate}
	for _, key := range []string{"fs.defaultFS", "dfs.namenode.rpc-address", "dfs.namenode.http-address", "dfs.namenode.https-address"} {
		settings[key] = c.lab.Setting(key)
	}
	maps.Copy(settings, overrides)
	return newFetcher(t, fetch.Options{Settings: settings})
}

// by is [cluster.request] for any of HDFS's schemes.
func (c *webCluster) by(scheme, name string) fetch.Request {
	request := c.request(name)
	request.Source.Scheme, request.Source.Authority = scheme, c.lab.Setting(map[string]string{
		"hdfs": "dfs.namenode.rpc-address", "webhdfs": "dfs.namenode.http-address", "swebhdfs": "dfs.namenode.https-address",
	}[scheme])
	return request
}

//go:build frameworks

package jobs

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

// The KMS bars the node and HDFS from every key, as sites do, so only the submitter's token can work.
func TestEncryptionZones(t *testing.T) {
	spare, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	port := spare.Addr().(*net.TCPAddr).Port
	options := production()
	options.Settings["hadoop.security.key.provider.path"] = fmt.Sprintf("kms://http@localhost:%d/kms", port)
	options.Settings["yarn.app.mapreduce.am.staging-dir"] = "/secret/staging"
	options.Settings["yarn.nodemanager.remote-app-log-dir"] = "/secret/logs"
	c := startCluster(t, options)
	must(t, spare.Close())
	c.startKMS(t, port)

	c.launch(t, "", "org.apache.hadoop.crypto.key.KeyShell", "create", "zone", "-size", "256").wait()
	files, err := c.Superuser()
	must(t, err)
	defer files.Close()
	must(t, files.Mkdir("/secret", 0o755))
	c.launch(t, "", "org.apache.hadoop.hdfs.tools.CryptoAdmin", "-createZone", "-keyName", "zone", "-path", "/secret").wait()
	for _, dir := range []string{"/secret/staging", "/secret/staging/history", "/secret/staging/history/done_intermediate", "/secret/logs"} {
		must(t, files.Mkdir(dir, 0o777))
		must(t, files.Chmod(dir, 0o1777))
	}

	g := c.newGate(t)
	g.open(t)
	const masterOptions = "yarn.app.mapreduce.am.command-opts"
	job := c.launch(t, "alice", "examples", "pi", "-D"+masterOptions+"="+c.Setting(masterOptions)+" $("+g.command()+")", "3", "1000")
	c.showLogsOnFailure(t, job)
	wantPhrases(t, c.finish(t, job), "Estimated value of Pi is 3.14133333")
	printed := c.launch(t, "alice", "logs", "-applicationId", job.app()).wait()
	g.wantLog(t, printed)
	wantContainers(t, printed, 1+3+1)

	raw := c.launch(t, "", "fs", "-cat", "/.reserved/raw/secret/logs/alice/*/*/*/*").wait()
	if len(raw) < len(g.log) || strings.Contains(raw, "APPLICATION_OWNER") {
		t.Errorf("the %d bytes that HDFS has of the logs are not their ciphertext", len(raw))
	}
	c.awaitFreePools(t)
}

func (c *cluster) startKMS(t *testing.T, port int) {
	dir, jars := t.TempDir(), filepath.Dir(installed(t, "LAB_KMS", "hadoop-kms-*.jar"))
	for name, settings := range map[string][]string{
		"core-site.xml": {"hadoop.security.auth_to_local", c.Setting("hadoop.security.auth_to_local")},
		"kms-site.xml": {
			"hadoop.kms.http.host", "localhost", "hadoop.kms.http.port", fmt.Sprint(port), "hadoop.kms.key.provider.uri", "jceks://file@" + dir + "/keys",
			"hadoop.kms.authentication.type", "kerberos", "hadoop.kms.authentication.kerberos.keytab", c.Keytab("HTTP"),
			"hadoop.kms.authentication.kerberos.principal", lab.Principal("HTTP"),
			"hadoop.kms.authentication.kerberos.name.rules", c.Setting("hadoop.security.auth_to_local"),
		},
		"kms-acls.xml": {
			"hadoop.kms.blacklist.DECRYPT_EEK", "yarn,hdfs", "default.key.acl.MANAGEMENT", "hdfs", "default.key.acl.READ", "*",
			"default.key.acl.GENERATE_EEK", "hdfs", "default.key.acl.DECRYPT_EEK", "alice",
		},
	} {
		var site strings.Builder
		for i := 0; i < len(settings); i += 2 {
			fmt.Fprintf(&site, "<property><name>%s</name><value>%s</value></property>", settings[i], settings[i+1])
		}
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("<configuration>"+site.String()+"</configuration>"), 0o600))
	}
	server := launch(t, c.Command(t.Context(), "", "-cp", dir+":"+jars+"/*", "-Dkms.config.dir="+dir, "-Dkms.log.dir="+dir,
		"-Dlog4j.configuration=file:"+c.ConfDir()+"/log4j.properties", "-Djceks.key.serialFilter=*", "org.apache.hadoop.crypto.key.kms.server.KMSWebServer"))
	c.await(t, "the KMS to listen", func() bool {
		server.wantRunning()
		connection, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && connection.Close() == nil
	})
}

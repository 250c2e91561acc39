package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/adapters/fetch"
)

func TestDownloadsGetTheirSettingsAndNoOthers(t *testing.T) {
	node, _ := served(t, "dfs.http.policy=HTTPS_ONLY", "fs.s3a.bucket.b.endpoint=store", "fs.viewfs.mounttable.t.link./a=hdfs:///a",
		"fs.azure.account.key.a=unrelated", fetch.SchemesKey+"=hdfs, s3a")
	same(t, "the settings of downloads", node.Host.FileSystems, map[string]string{
		"fs.defaultFS": "file:///", "dfs.namenode.kerberos.principal.pattern": "*", "dfs.http.policy": "HTTPS_ONLY",
		"fs.viewfs.mounttable.t.link./a": "hdfs:///a", fetch.SchemesKey: "hdfs, s3a",
	})
}

func TestBadSettingsOfDownloadsStopTheStart(t *testing.T) {
	text := filepath.Join(t.TempDir(), "text")
	if err := os.WriteFile(text, []byte("no certificate"), 0o600); err != nil {
		t.Fatal(err)
	}
	for setting, want := range map[string]string{
		fetch.SchemesKey + "=hdfs,ftp":               `"ftp" is not supported`,
		fetch.SchemesKey + "=":                       "needs a scheme",
		fetch.CertificatesKey + "=" + text:           "holds no PEM certificate",
		fetch.CertificatesKey + "=" + text + "-gone": "no such file",
		"fs.s3a.secret.key=SECRET${loop}":            "fs.s3a.secret.key: its ${...} references",
	} {
		_, _, err := read(t, asRoot, setting, "loop=${pool}", "pool=${loop}").clustered()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s gave %v, want %q and no secret", setting, err, want)
		}
	}
}

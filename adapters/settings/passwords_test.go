package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const providerPath = "hadoop.security.credential.provider.path="

func storeOfTheSite(t *testing.T) string {
	t.Helper()
	t.Setenv("HADOOP_CREDSTORE_PASSWORD", "open")
	file, err := filepath.Abs("internal/jceks/testdata/site.jceks")
	if err != nil {
		t.Fatal(err)
	}
	return "jceks://file" + file
}

var overTLS = []string{"yarn.http.policy=HTTPS_ONLY", keyStore + "location=/keys"}

func TestProvidersComeBeforePlainValues(t *testing.T) {
	store := storeOfTheSite(t)
	node, cluster := served(t, append(overTLS, providerPath+"user:///,localjceks://file/no/such.jceks,"+store,
		keyStore+"password=plain", keyStore+"keypassword=own", "fs.s3a.secret.key=plain", "bobbin.localizer.open-paths=s3a://b", "fs.s3a.bucket.b.security.credential.provider.path="+store)...)
	same(t, "the passwords", []string{cluster.Web.TLS.KeyStore.Password, cluster.Web.TLS.KeyPassword}, []string{"é 𝄞 secret", "own"})
	same(t, "S3's keys", []string{node.Host.FileSystems["fs.s3a.secret.key"], node.Host.FileSystems["fs.s3a.bucket.b.secret.key"]}, []string{"s3", "s3"})

	const ldap = "hadoop.security.group.mapping.ldap."
	node, _ = served(t, providerPath+store, "hadoop.security.group.mapping=org.apache.hadoop.security.LdapGroupsMapping",
		ldap+"url=ldap://a", ldap+"bind.user=cn=a", ldap+"bind.password.alias=directory")
	same(t, "the directory's", node.Groups.Sources[0].LDAP.Logins[0].Password, "ldap")
}

func TestAStoresPasswordCanLieOnTheClassPath(t *testing.T) {
	store, dir := storeOfTheSite(t), t.TempDir()
	os.Unsetenv("HADOOP_CREDSTORE_PASSWORD")
	t.Setenv("YARN_USER_CLASSPATH", dir)
	if err := os.WriteFile(dir+"/word", []byte("\ufeffopen\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, cluster := served(t, append(overTLS, providerPath+store, "hadoop.security.credstore.java-keystore-provider.password-file=word")...)
	same(t, "the password", cluster.Web.TLS.KeyStore.Password, "é 𝄞 secret")
}

func TestAPasswordThatCannotBeHadIsNamed(t *testing.T) {
	store := storeOfTheSite(t)
	for phrase, settings := range map[string][]string{
		"ssl.server.truststore.password is not set: TLS needs it, and that alias is not in jceks://file/": {
			providerPath + store, "ssl.server.need.client.auth=true", "ssl.server.truststore.location=/trust",
		},
		"clear-text-fallback forbids a plain value": {keyStore + "password=hunter2", "hadoop.security.credential.clear-text-fallback=false"},
		"only jceks: and localjceks:":               {providerPath + "bcfks://file/a"},
	} {
		if _, _, err := read(t, asRoot, slices.Concat(overTLS, settings)...).clustered(); err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
	t.Setenv("HADOOP_CREDSTORE_PASSWORD", "hunter2")
	if _, _, err := read(t, asRoot, append(overTLS, providerPath+store)...).clustered(); err == nil || !strings.Contains(err.Error(), "site.jceks: the password is wrong") {
		t.Errorf("a wrong password gives %v", err)
	}
}

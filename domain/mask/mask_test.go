package mask

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestAValueWithASecretsNameIsHidden(t *testing.T) {
	for text, want := range map[string]string{
		"java -Dssl.keyPassword=a;b -Xmx1g":                 "java -Dssl.keyPassword=X -Xmx1g",
		"java '-Dspark.hadoop.fs.s3a.secret.key=a b' Main":  "java '-Dspark.hadoop.fs.s3a.secret.key=X' Main",
		`run --password \"a b\" --token 'c d' --user bob`:   `run --password \"X\" --token 'X' --user bob`,
		`'--api-key' 'abc' --pass --verbose`:                `'--api-key' 'X' --pass --verbose`,
		`{"client_secret": "a\"b", "id": "7"}`:              `{"client_secret": "X", "id": "7"}`,
		"postgres://bob:p@ss@db:5432/x and hdfs://nn:8020/": "postgres://bob:X@db:5432/x and hdfs://nn:8020/",
		"GET /blob?sv=1&sig=abc HTTP/1.1":                   "GET /blob?sv=1&sig=X HTTP/1.1",
		"-H 'Authorization: Bearer abc'":                    "-H 'Authorization: Bearer X'",
		"Authorization: Basic abc, the Basic rule":          "Authorization: Basic X the Basic rule",
	} {
		if got := (Mask{}).Text(text); got != strings.ReplaceAll(want, "X", Sign) && strings.ReplaceAll(got, Sign, "X") != want {
			t.Errorf("%s\nbecomes %s", text, got)
		}
	}
}

func TestWhatExplainsAFailureStays(t *testing.T) {
	for _, text := range []string{
		"SecretManager$InvalidToken: token (HDFS_DELEGATION_TOKEN token 7) can't be found in cache",
		"HADOOP_TOKEN_FILE_LOCATION=/data/container_tokens PWD=/data -Dmapreduce.job.output.key.class=Text",
		"--keytab bob.keytab --passes 3 -Dhadoop.security.authentication=kerberos PASSWORD=",
	} {
		if got := (Mask{}).Text(text); got != text {
			t.Errorf("%s\nbecomes %s", text, got)
		}
	}
}

func TestALaunchsSecretsAreHiddenWhereverTheyStand(t *testing.T) {
	env := map[string]string{"DB_PW": "hunter2", "COPY": "is hunter2!", "OPTS": "-Dtoken=hunter22", "KEY": "1", "EMPTY_SECRET": ""}
	words := []string{"login", "--password", "two words", "--key", "--fast", "hunter2"}
	m := For(env, words, "the store's")
	wantEnv := map[string]string{"DB_PW": Sign, "COPY": "is " + Sign + "!", "OPTS": "-Dtoken=" + Sign, "KEY": Sign, "EMPTY_SECRET": ""}
	if got := m.Environment(env); !maps.Equal(got, wantEnv) {
		t.Errorf("the environment is %q", got)
	}
	if got := m.Words(words); !slices.Equal(got, []string{"login", "--password", Sign, "--key", "--fast", Sign}) {
		t.Errorf("the words are %q", got)
	}
	if got := m.Text("1 of hunter22, and the store's"); got != "1 of "+Sign+", and "+Sign {
		t.Errorf("the output is %q", got)
	}
}

func FuzzText(f *testing.F) {
	f.Add(`--token \"a`, `"pw":'`)
	f.Add(`a://b:@ key="\`, "'sig=")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "0123456789abcdef"
		m := For(map[string]string{"OPTS": before, "SECRET": secret}, []string{after})
		if got := m.Text(before + " " + secret + " " + after); strings.Contains(got, secret) {
			t.Errorf("the secret is in %q", got)
		}
	})
}

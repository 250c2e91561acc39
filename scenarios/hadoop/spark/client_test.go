package spark

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"bobbin/adapters/pki"
	"bobbin/adapters/services/spark"
	"bobbin/scenarios/internal/lab"
)

// way is how a client and the two servers are set up.
type way struct {
	name     string
	settings []string
	options  spark.Options
	withTLS  bool
	// since is the first release of Spark in which it works.
	since string
	// refusal, unless empty, is in Bobbin's answer to the first question. Spark must refuse too.
	refusal string
	// onlyBobbin means that Spark's server refuses a client that Bobbin serves, and onlySpark the reverse.
	onlyBobbin, onlySpark bool
}

const (
	authenticate = "spark.authenticate=true"
	privacy      = "spark.authenticate.enableSaslEncryption=true"
	aes          = "spark.network.crypto.enabled=true"
	noFallback   = "spark.network.crypto.saslFallback=false"
	version2     = "spark.network.crypto.authEngineVersion=2"
	gcm          = "spark.network.crypto.cipher=AES/GCM/NoPadding"
	wrongSecret  = "client.secret=guess"
)

var (
	strict = spark.Options{Authenticate: true}
	ways   = []way{
		{name: "no authentication"},
		{name: "SASL", settings: []string{authenticate}, options: strict},
		{name: "SASL with privacy", settings: []string{authenticate, privacy}, options: spark.Options{Authenticate: true, DemandPrivacy: true}},
		{name: "AES 1 CTR", settings: []string{authenticate, aes, noFallback}, options: spark.Options{Authenticate: true, RefuseSASL: true}},
		{name: "AES 2 CTR", settings: []string{authenticate, aes, noFallback, version2}, options: strict, since: "3.5"},
		{name: "AES 1 GCM", settings: []string{authenticate, aes, noFallback, gcm}, options: strict, since: "4.2"},
		{name: "AES 2 GCM", settings: []string{authenticate, aes, noFallback, version2, gcm}, options: spark.Options{AESVersion: 2, AESCipher: "AES/GCM/NoPadding"}, since: "4.2"},
		{name: "TLS", withTLS: true, since: "4.0"},
		{name: "TLS and SASL", settings: []string{authenticate}, options: strict, withTLS: true, since: "4.0"},

		{name: "a wrong secret by SASL", settings: []string{authenticate, wrongSecret}, options: strict, refusal: "Authentication failed."},
		{name: "a wrong secret by AES", settings: []string{authenticate, aes, noFallback, wrongSecret}, options: strict, refusal: "Authentication failed."},
		{name: "no proof", settings: []string{"server." + authenticate}, options: strict, refusal: "Expected SaslMessage, received something else"},
		{
			name: "SASL without the fallback", settings: []string{authenticate, "server." + aes, noFallback},
			options: spark.Options{Authenticate: true, RefuseSASL: true}, refusal: "Unknown challenge message.",
		},
		{
			name: "SASL without the privacy that is demanded", settings: []string{authenticate, "spark.network.sasl.serverAlwaysEncrypt=true"},
			options: spark.Options{Authenticate: true, DemandPrivacy: true}, refusal: "No common protection layer",
		},

		{name: "a secret that the node does not demand", settings: []string{"client." + authenticate, aes}, onlyBobbin: true},
		{name: "no proof of such a secret", settings: []string{"unproved=true"}, refusal: "has a secret, and this client has not proved it", onlySpark: true},
		{
			name: "another version than the node demands", settings: []string{authenticate, aes, noFallback},
			options: spark.Options{AESVersion: 2}, refusal: "closed", onlySpark: true,
		},
	}
)

// expected has what both servers must answer, as far as that is not plain from their agreeing.
var expected = map[string]string{
	"register":                            "done",
	"fetch blocks":                        "8 as written",
	"fetch blocks, as streams":            "8 as written",
	"fetch by the old protocol":           "8 as written",
	"fetch a batch":                       "3 as written",
	"fetch a batch, as streams":           "3 as written",
	"fetch a long batch":                  "1 as written",
	"fetch many blocks":                   "400 as written",
	"fetch cached partitions":             "2 as written",
	"fetch cached partitions, as streams": "2 as written",
	"fetch after removing a merge":        "1 as written",
	"fetch a missing map":                 "Failed to open file: ",
	"fetch from an unknown executor":      "Executor is not registered",
	"fetch a removed partition":           "Chunk was not found",
	"locate":                              "{1=true, 2=true}",
	"diagnose by ADLER32":                 "[CHECKSUM_VERIFY_PASS, NETWORK_ISSUE, DISK_ISSUE]",
	"diagnose by MD5":                     "UNSUPPORTED_CHECKSUM_ALGORITHM",
	"remove":                              "3",
	"files after the removal":             "false false true",
	"ask about a merge":                   "Cannot handle shuffle block merge",
	"push":                                "Cannot handle shuffle block merge",
}

func TestSparksClientGetsWhatSparksServerGives(t *testing.T) {
	ways := slices.DeleteFunc(slices.Clone(ways), func(w way) bool { return lab.SparkVersion < w.since })
	answers := askBoth(t, ways)
	for _, w := range ways {
		t.Run(w.name, func(t *testing.T) {
			theirs, ours := answers[w.name+"\tspark"], answers[w.name+"\tbobbin"]
			if refuses := w.onlyBobbin || w.refusal != "" && !w.onlySpark; refuses == (theirs["register"] == "done") {
				t.Errorf("Spark's server answers a registration with %q", theirs["register"])
			}
			if w.refusal != "" {
				wantAnswers(t, ours, map[string]string{"register": w.refusal})
				return
			}
			wantAnswers(t, ours, expected)
			if !strings.Contains(theirs["push"], "Cannot handle") { // Spark's server closes so fast that its reason can be lost
				delete(theirs, "push")
			}
			if strings.Contains(theirs["ask about a merge"], "NullPointerException") { // as Spark 3.3's has after an AES handshake
				delete(theirs, "ask about a merge")
			}
			if lab.SparkVersion < "4" {
				delete(theirs, "diagnose by CRC32C")
			}
			for _, question := range slices.Sorted(maps.Keys(theirs)) {
				if !w.onlyBobbin && ours[question] != theirs[question] {
					t.Errorf("%s:\nBobbin: %s\n Spark: %s", question, ours[question], theirs[question])
				}
			}
		})
	}
}

func wantAnswers(t *testing.T, got, want map[string]string) {
	t.Helper()
	for question, phrase := range want {
		if !strings.Contains(got[question], phrase) {
			t.Errorf("%s: Bobbin's answer is %q, want %q in it", question, got[question], phrase)
		}
	}
}

// askBoth runs one JVM for all ways. It returns the answers to each question, by way and server.
func askBoth(t *testing.T, ways []way) map[string]map[string]string {
	installed, err := lab.InstallSpark()
	must(t, err)
	secure, tlsSettings := makeKeyStore(t)
	var input strings.Builder
	for _, w := range ways {
		n, app, settings := &node{disks: []string{t.TempDir(), t.TempDir()}}, openApp, w.settings
		if len(settings) > 0 {
			app, settings = secretApp, append([]string{"secret=" + secret}, settings...)
		}
		var config *tls.Config
		if w.withTLS {
			config, settings = secure, slices.Concat(settings, tlsSettings)
		}
		dirs := appDir(n.disks[0], app) + "/blockmgr-a," + appDir(n.disks[1], app) + "/blockmgr-b"
		fmt.Fprintln(&input, strings.Join(append([]string{w.name, fmt.Sprint(n.serve(t, w.options, config)), app.String(), dirs}, settings...), "\t"))
	}
	java := exec.CommandContext(t.Context(), "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
		"-Djava.io.tmpdir="+t.TempDir(),
		"-Dlog4j2.configurationFile=testdata/log4j2.properties", "-cp", installed.ClassPath(), "testdata/Compare.java")
	java.Stdin, java.Stderr = strings.NewReader(input.String()), t.Output()
	output, err := java.Output()
	must(t, err)
	answers := map[string]map[string]string{}
	for line := range strings.Lines(string(output)) {
		fields := strings.SplitN(strings.TrimSpace(line), "\t", 4)
		if len(fields) != 4 {
			t.Fatalf("the driver has printed %q", line)
		}
		who := fields[0] + "\t" + fields[1]
		if answers[who] == nil {
			answers[who] = map[string]string{}
		}
		answers[who][fields[2]] = fields[3]
	}
	return answers
}

// makeKeyStore returns what Bobbin and Spark need to serve from it.
func makeKeyStore(t *testing.T) (*tls.Config, []string) {
	store := pki.Store{Path: t.TempDir() + "/keys.p12", Password: "only-for-the-test"}
	output, err := exec.CommandContext(t.Context(), "keytool", "-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "san=ip:127.0.0.1",
		"-keystore", store.Path, "-storepass", store.Password).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	config, err := pki.Server{KeyStore: store}.Config(t.Context(), func(_ context.Context, path string) ([]byte, error) { return os.ReadFile(path) }, nil)
	must(t, err)
	return config, []string{
		"spark.ssl.rpc.enabled=true", "spark.ssl.rpc.keyStore=" + store.Path, "spark.ssl.rpc.keyStorePassword=" + store.Password,
		"spark.ssl.rpc.trustStore=" + store.Path, "spark.ssl.rpc.trustStorePassword=" + store.Password,
	}
}

package cli

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const policy = "yarn.resourcemanager.application-https.policy="

// documented writes the docs' example in a language into the plot.
func (h *host) documented(language, name string) string {
	page, err := os.ReadFile("../../../docs/guides/https.md")
	must(h.t, err)
	return h.write(name, string(regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)[1]), 0o644)
}

func (h *host) goMaster() string {
	build := exec.Command("go", "build", "-o", h.path("master"), h.documented("go", "master.go"))
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		h.t.Fatalf("%v: %s", err, output)
	}
	return h.path("master")
}

// master is a command that "bobbin run --https" runs until the test ends.
type master struct {
	*process
	proxy, address, dir string
}

// startMaster runs a shell command, after the flags.
func (h *host) startMaster(args ...string) *master {
	h.t.Helper()
	flags, command := args[:len(args)-1:len(args)-1], args[len(args)-1]
	m := &master{process: h.startRun(append(flags, "--https", "--", "sh", "-c", `echo $AM_WEB_HOST:$AM_WEB_PORT $PWD; `+command)...)}
	m.address, m.dir, _ = strings.Cut(m.awaitFirstLine(), " ")
	m.awaitStderr("the proxy is at")
	m.proxy = regexp.MustCompile(`http://127\.0\.0\.1:\d+/proxy/application_\d+_0001/`).FindString(m.stderr.String())
	h.t.Cleanup(m.stop)
	return m
}

func (m *master) stop() {
	m.signal(syscall.SIGTERM)
	m.wait()
}

// page returns the proxy's first answer after the master has begun to listen.
func (m *master) page() (status int, body string) {
	m.t.Helper()
	m.await("the master to listen", func() bool {
		response, err := http.Get(m.proxy)
		must(m.t, err)
		defer response.Body.Close()
		content, err := io.ReadAll(response.Body)
		must(m.t, err)
		status, body = response.StatusCode, string(content)
		return !strings.Contains(body, "does not listen")
	})
	return status, body
}

func (m *master) want(status int, phrase string) {
	m.t.Helper()
	if got, body := m.page(); got != status || !strings.Contains(body, phrase) {
		m.t.Errorf("the proxy answers %d %q, want %d and %q", got, body, status, phrase)
	}
	if status != http.StatusOK {
		m.awaitStderr(phrase)
	}
}

// keepIdentity copies what a run was issued into the plot, and returns the variables with which a later one serves it.
func (h *host) keepIdentity(name string, flags ...string) (certificate tls.Certificate, variables string) {
	h.t.Helper()
	issued := h.run(append(flags, "--https", "--", "sh", "-c", `cat $PEM_CERTIFICATE_FILE_LOCATION $PEM_KEY_FILE_LOCATION`)...).wantStatus(0).stdout
	certificate, err := tls.X509KeyPair([]byte(issued), []byte(issued))
	must(h.t, err)
	h.write(name, issued, 0o644)
	return certificate, "PEM_CERTIFICATE_FILE_LOCATION=" + name + " PEM_KEY_FILE_LOCATION=" + name
}

func TestTheDocumentedMastersServeOnlyTheProxy(t *testing.T) {
	for language, prepare := range map[string]func(*host) []string{
		"Java": func(h *host) []string {
			return []string{"--file", h.documented("java", "Master.java"), "java Master.java"}
		},
		"Go": func(h *host) []string { return []string{"--file", h.goMaster(), "./master"} },
	} {
		t.Run(language, func(t *testing.T) {
			h := anyHost(t)
			neighbour, _ := h.keepIdentity("other.pem", "--state", h.path("state"))
			m := h.startMaster(append([]string{"--state", h.path("state"), "-D", policy + "required"}, prepare(h)...)...)
			m.want(http.StatusOK, "hello\n")
			for who, certificate := range map[string]tls.Certificate{"nobody": {}, "another application": neighbour} {
				direct := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{
					InsecureSkipVerify:   true,
					GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil },
				}}}
				if response, err := direct.Get("https://" + m.address); err == nil {
					response.Body.Close()
					t.Errorf("%s has passed for the proxy", who)
				}
			}
			m.want(http.StatusOK, "hello\n")
		})
	}
}

func TestTheProxyRefusesEachWrongMasterWithItsReason(t *testing.T) {
	h := anyHost(t)
	program, state := h.goMaster(), h.path("state")
	for reason, flags := range map[string][]string{"another application's": {"--state", state}, "a foreign authority": nil} {
		_, variables := h.keepIdentity("other.pem", flags...)
		m := h.startMaster("--state", state, "--file", program, "--file", h.path("other.pem"), variables+" ./master")
		m.want(http.StatusBadGateway, reason)
		m.stop()
	}

	// A master that is looked at only after its certificate's end.
	m := h.startMaster("-D", "bobbin.https.certificate-lifetime=1s", "--file", program,
		`while openssl x509 -noout -checkend 0 -in $PEM_CERTIFICATE_FILE_LOCATION; do sleep 0.1; done; exec ./master`)
	m.want(http.StatusBadGateway, "expired at")

	const plain = `exec python3 -m http.server --bind 127.0.0.1 $AM_WEB_PORT`
	h.startMaster("-D", policy+"REQUIRED", plain).want(http.StatusBadGateway, "plain HTTP, and the policy requires HTTPS")
	h.startMaster(plain).want(http.StatusOK, "yarn_provided.keystore")
	off := h.startMaster("-D", policy+"off", plain)
	if status, listing := off.page(); status != http.StatusOK || strings.Contains(listing, "yarn_provided") {
		t.Errorf("with the policy off, the proxy answers %d %s", status, listing)
	}
}

func TestAMastersOwnCertificateIsVerifiedInTheOrdinaryWay(t *testing.T) {
	h := anyHost(t)
	own := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "mine") }))
	defer own.Close()
	roots := h.write("roots.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate().Raw})), 0o644)
	for _, c := range []struct {
		url, roots, phrase string
		status             int
	}{
		{own.URL, roots, "mine", http.StatusOK},
		{own.URL, os.DevNull, "unknown authority", http.StatusBadGateway},
		{strings.Replace(own.URL, "127.0.0.1", "localhost", 1), roots, "not localhost", http.StatusBadGateway},
	} {
		m := &master{process: h.startInShell(`SSL_CERT_FILE=`+c.roots+` exec "$@"`, "--https", "--tracking-url", c.url, "--", "sleep", "infinity")}
		m.awaitStderr("/\n")
		m.proxy = regexp.MustCompile(`http://\S+`).FindString(m.stderr.String())
		m.want(c.status, c.phrase)
		m.stop()
	}
}

func TestKeytoolAndOpenSSLAcceptWhatIsIssued(t *testing.T) {
	withAndWithoutRoot(t, func(_ *testing.T, h *host) {
		h.run("--https", "--", "sh", "-ec", `
			stat -c '%a %n' yarn_provided.*; test "$(stat -c %u yarn_provided.* | sort -u)" = "$(id -u)"
			keytool -list -v -keystore $KEYSTORE_FILE_LOCATION -storetype jks -storepass:env KEYSTORE_PASSWORD
			keytool -list -keystore $TRUSTSTORE_FILE_LOCATION -storetype jks -storepass:env TRUSTSTORE_PASSWORD
			openssl verify -x509_strict -purpose sslserver -CAfile $PEM_AUTHORITY_FILE_LOCATION $PEM_CERTIFICATE_FILE_LOCATION
			openssl verify -purpose sslclient -CAfile $PEM_AUTHORITY_FILE_LOCATION $PEM_CERTIFICATE_FILE_LOCATION || echo no client
			openssl x509 -noout -enddate -in $PEM_AUTHORITY_FILE_LOCATION
			openssl x509 -noout -checkend 604000 -in $PEM_CERTIFICATE_FILE_LOCATION
			openssl x509 -noout -checkend 604801 -in $PEM_CERTIFICATE_FILE_LOCATION || echo a week
			grep -rlF -e "$KEYSTORE_PASSWORD" -e "$TRUSTSTORE_PASSWORD" . ${LOG_DIRS} | sed 's/^/holds /'`,
		).matching(
			`^(600 yarn_provided\.\S+\n){5}Keystore type: JKS`, `Certificate chain length: 2`, `Owner: CN=application_\d+_0001\nIssuer: OU=YARN-[0-9a-f-]{36}\n`,
			`SHA512withRSA\nSubject Public Key Algorithm: 2048-bit RSA`, `client, .*trustedCertEntry`, `certificate.pem: OK\n`, `no client\n`,
			`notAfter=Dec 31 .* 2037`, `a week\nholds ./container_tokens\n$`,
		)
	})
}

func TestTheAuthorityIsKeptAndNeverReplaced(t *testing.T) {
	h := anyHost(t)
	file := h.path("state/authority.pem")
	show := func() result {
		return h.run("--state", filepath.Dir(file), "-D", "yarn.nodemanager.delete.debug-delay-sec=600", "--https", "--", "sh", "-c", "cat $PEM_AUTHORITY_FILE_LOCATION")
	}
	first := show().wantStatus(0).stdout
	show().want(0, first)
	stored, err := os.ReadFile(file)
	must(t, err)
	if !strings.HasPrefix(string(stored), first) || first == "" {
		t.Errorf("the stored authority is not the one that signs:\n%s", first)
	}
	kept := h.command("find", h.path("state"), "(", "-name", "yarn_provided*", "-o", "-name", "container_tokens", "-o", "-path", "*/nmKept/*/launch_container.sh", ")", "-printf", "%f\n")
	h.start(kept).wait().want(0, "launch_container.sh\nlaunch_container.sh\n")

	must(t, os.Chmod(file, 0o644))
	show().want(1, "").saying(file, "mode 644")
	must(t, os.Chmod(file, 0o600))
	flipped := strings.Replace(string(stored), first[len(first)-80:len(first)-70], "AAAAAAAAAA", 1)
	for _, damaged := range []string{"", first, string(stored[:len(stored)-100]), flipped} {
		h.write("state/authority.pem", damaged, 0o600)
		show().want(1, "").saying(file, "damaged")
		if now, _ := os.ReadFile(file); string(now) != damaged {
			t.Error("a damaged authority was replaced")
		}
	}
}

func TestMistakesAboutHTTPSAreNamed(t *testing.T) {
	h := anyHost(t)
	h.run("--https", "-D", policy+"yes", "--", "true").want(1, "").saying("application-https.policy", "OFF or NONE")
	h.run("--https", "-D", "bobbin.https.certificate-lifetime=0", "--", "true").want(1, "").saying("certificate-lifetime")
	h.run("--https", "--tracking-url", "ftp://x:1", "--", "true").want(2, "").saying("--tracking-url")
	h.run("--proxy-address", ":1", "--", "true").want(2, "").saying("--https")
}

func TestConfigCheckWarnsOfSpellingsThatHadoopIgnores(t *testing.T) {
	h := anyHost(t)
	doctor := func(value string) result { return h.bobbin("config", "check", "-D", policy+value) }
	doctor("REQUIRED").matching(`warning: Hadoop's ResourceManager silently reads \S+=REQUIRED as NONE.*\n  remedy: Write exactly STRICT`)
	doctor("lenient").matching(`Write exactly LENIENT\.\n`)
	for _, sound := range []string{"STRICT", "OFF"} {
		if r := doctor(sound).wantStatus(0); strings.Contains(r.stdout, "silently") {
			t.Errorf("%s gets %s", sound, r)
		}
	}
	doctor("always").matching(`reads \S+=always as NONE.*\n  remedy: Write exactly NONE, LENIENT or STRICT`)
}

package imagelab

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

// Registry is Debian's docker-registry, over plain HTTP.
type Registry struct {
	// Host has its port too.
	Host string
	// Stop ends it early.
	Stop func()
	dir  string
}

// Password returns the one that a registry takes of a user.
func Password(user string) string { return user + "'s: password" }

// ClientConfig returns a config.json with credentials for the registry.
func (r *Registry) ClientConfig(user, password string) string {
	return fmt.Sprintf(`{"auths": {"https://%s/v1/": {"auth": %q}}}`, r.Host, base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
}

// StartRegistry returns one that goes by tokens. Anyone may pull beneath open/, and each user beneath their own name.
func StartRegistry(t testing.TB) *Registry {
	t.Helper()
	dir := t.TempDir()
	realm := startTokenServer(t, filepath.Join(dir, "issuer.pem"))
	return start(t, dir, fmt.Sprintf("{token: {realm: %q, service: %s, issuer: %[2]s, rootcertbundle: %q}}", realm, service, dir+"/issuer.pem"))
}

// StartBasicRegistry returns one that takes only alice's password, and that of the user who pushes.
func StartBasicRegistry(t testing.TB) *Registry {
	t.Helper()
	dir, lines := t.TempDir(), ""
	for _, user := range []string{"alice", pusher} {
		hash, err := bcrypt.GenerateFromPassword([]byte(Password(user)), bcrypt.MinCost)
		must(t, err)
		lines += fmt.Sprintf("%s:%s\n", user, hash)
	}
	must(t, os.WriteFile(filepath.Join(dir, "htpasswd"), []byte(lines), 0o600))
	return start(t, dir, fmt.Sprintf("{htpasswd: {realm: %s, path: %q}}", service, dir+"/htpasswd"))
}

func start(t testing.TB, dir, auth string) *Registry {
	t.Helper()
	config := fmt.Sprintf("version: 0.1\nlog: {accesslog: {disabled: true}}\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: '127.0.0.1:0'}\nauth: %s\n", dir, auth)
	must(t, os.WriteFile(filepath.Join(dir, "config.yml"), []byte(config), 0o600))
	cmd := Tool(t, "docker-registry", "serve", filepath.Join(dir, "config.yml"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	log, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	r := &Registry{dir: dir, Stop: sync.OnceFunc(func() { end(cmd) })}
	t.Cleanup(r.Stop)
	listening, last := regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`), ""
	for lines := bufio.NewScanner(log); lines.Scan(); last = lines.Text() {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			r.Host = match[1]
			return r
		}
	}
	t.Fatalf("the registry has ended: %s", last)
	return nil
}

func end(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // fails only if it has ended
	_ = cmd.Wait()
}

// Push has skopeo copy an image there, with some flags of its own, and returns the image's whole name.
func (r *Registry) Push(t testing.TB, name string, image Image, flags ...string) string {
	t.Helper()
	whole := r.Host + "/" + name
	Skopeo(t, append(flags, "--dest-tls-verify=false", "--dest-creds", pusher+":"+Password(pusher), "oci:"+image.WriteLayout(t, t.TempDir()), "docker://"+whole)...)
	return whole
}

// Skopeo copies an image.
func Skopeo(t testing.TB, args ...string) {
	t.Helper()
	Run(t, "skopeo", append([]string{"--insecure-policy", "--registries-conf", os.DevNull, "copy", "--quiet"}, args...)...)
}

// Replace changes what the registry serves for a blob's digest.
func (r *Registry) Replace(t testing.TB, blob, other []byte) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(r.dir, "docker/registry/v2/blobs/sha256", Hash(blob)[:2], Hash(blob), "data"), other, 0o644))
}

// Unlink takes a blob out of one repository, whose manifests go on listing it.
func (r *Registry) Unlink(t testing.TB, repository string, blob []byte) {
	t.Helper()
	must(t, os.Remove(filepath.Join(r.dir, "docker/registry/v2/repositories", repository, "_layers/sha256", Hash(blob), "link")))
}

package linux

import (
	"os"
	"syscall"
	"testing"
)

func TestOnlyTheNamedSecretsAreRead(t *testing.T) {
	r := pooledRig(t, func(r *rig) {
		for _, name := range []string{"keytab", "link", "pipe", "nodes/keytab"} {
			r.config.SecretFiles = append(r.config.SecretFiles, r.path(name))
		}
	})
	read := func(name string) (string, error) {
		content, err := r.ReadSecret(t.Context(), r.path(name))
		return string(content), err
	}
	must(t, os.Symlink("keytab", r.path("link")))
	for _, want := range []string{"first", "second"} {
		must(t, os.WriteFile(r.path("new"), []byte(want), 0o400))
		must(t, os.Rename(r.path("new"), r.path("keytab")))
		for _, name := range []string{"keytab", "link"} {
			if got, err := read(name); got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
			}
		}
	}

	must(t, os.WriteFile(r.path("other"), []byte("root's own"), 0o400))
	_, err := read("other")
	refused(t, err, "names no secret file")

	must(t, os.Truncate(r.path("keytab"), 8<<20+1))
	_, err = read("keytab")
	refused(t, err, "at most 8 MiB")

	must(t, syscall.Mkfifo(r.path("pipe"), 0o400))
	_, err = read("pipe")
	refused(t, err, "not a regular file")

	must(t, os.Chown(r.mkdir("nodes", 0o755), int(r.config.Node.UID), -1))
	must(t, os.Symlink(r.path("other"), r.path("nodes/keytab")))
	_, err = read("nodes/keytab")
	refused(t, err, "could point anywhere")
}

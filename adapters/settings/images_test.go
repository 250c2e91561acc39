package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bobbin/domain/images"
)

const (
	runtimes    = nm + "runtime.linux."
	allowImages = runtimes + "allowed-runtimes=default,DOCKER,runc"
)

func TestEachRuntimeHasItsOwnSectionOfTheExecutorsFile(t *testing.T) {
	dir := t.TempDir()
	file := "[docker]\n  module.enabled=true\n  docker.trusted.registries=a.test, library\n  docker.allowed.ro-mounts=/usr/lib,volume,/my data\n  docker.binary=/x\n" +
		"[runc]\n  module.enabled=false\n  runc.allowed.rw-mounts=/data\n[gpu]\n  docker.allowed.rw-mounts=/\n"
	if err := os.WriteFile(filepath.Join(dir, "container-executor.cfg"), []byte(file), 0o644); err != nil {
		t.Fatal(err)
	}
	node, _, err := readIn(t, dir, asRoot, allowImages, runtimes+"type=docker", runtimes+"docker.default-ro-mounts=/etc/a:/b").clustered()
	want := images.Rules{
		Default: images.Docker, Trusted: []string{"a.test", "library"},
		Docker: &images.Runtime{
			Network: "host", Networks: []string{"host", "none", "bridge"},
			Mounts: []images.Mount{{Source: "/etc/a", Target: "/b"}}, ReadOnly: []string{"/usr/lib", "/my data"},
		},
		Runc: &images.Runtime{Refusal: "container-executor.cfg switches that off, by module.enabled", Writable: []string{"/data"}},
	}
	if diff := cmp.Diff(want, node.Host.Images); diff != "" || err != nil || !cmp.Equal(node.Core.Images, want) {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestAProfileThatCannotBeAppliedRefusesRuncsContainers(t *testing.T) {
	node, _ := served(t, allowImages, runtimes+"runc.seccomp-profile=/etc/profile.json")
	if rules := node.Host.Images; !strings.Contains(rules.Runc.Refusal, "seccomp-profile") || rules.Docker.Refusal != "" {
		t.Errorf("got %+v and %+v", rules.Runc, rules.Docker)
	}
}

func TestABadSettingOfImagesIsRefused(t *testing.T) {
	for _, setting := range []string{
		runtimes + "type=podman", runtimes + "docker.default-ro-mounts=/a", runtimes + "runc.default-rw-mounts=a:/b", runtimes + "docker.default-tmpfs-mounts=run",
		"bobbin.images.default-registry=https://a.test", "bobbin.images.plain-http-registries=a.test/b", runtimes + "runc.image-tag-to-manifest-plugin.local-hash-file=tags",
	} {
		key, _, _ := strings.Cut(setting, "=")
		if _, _, err := read(t, asRoot, allowImages, setting).clustered(); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

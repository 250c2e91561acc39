package images

import (
	"path"
	"reflect"
	"strings"
	"testing"
)

func site() *Rules {
	return &Rules{
		Docker: &Runtime{Network: HostNetwork, Networks: []string{HostNetwork, "bridge"}, Mounts: []Mount{{Source: "/a", Target: "/b"}}, Tmpfs: []string{"/run"}},
		Runc:   &Runtime{Image: "usual:1"}, Trusted: []string{"r.test:5000", "s.test/team", "library", "some"}, Registry: "hub.test",
	}
}

// env is that of a sound launch of Docker's, with changes.
func env(changes ...string) map[string]string {
	all := map[string]string{TypeVariable: Docker, ImageVariable: "r.test:5000/a"}
	for _, change := range changes {
		name, value, _ := strings.Cut(change, "=")
		all[prefix+name] = value
	}
	return all
}

func TestANameLeadsWhereDockerWouldLook(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for name, want := range map[string]string{
		"r.test:5000/a/b":           "r.test:5000/a/b:latest",
		"r.test:5000/a:V1.0":        "r.test:5000/a:V1.0",
		"s.test/team/a:1@" + digest: "s.test/team/a@" + digest,
		"debian:12":                 "hub.test/library/debian:12",
		"library/debian":            "hub.test/library/debian:latest",
		"some/app":                  "hub.test/some/app:latest",
	} {
		if request, err := site().Read(env("DOCKER_IMAGE=" + name)); err != nil || request.Image.Host+request.Image.Path != want {
			t.Errorf("%s: got %+v and %v, want %s", name, request, err, want)
		}
	}
}

func TestALaunchHasItsOwnMountsAndTheSites(t *testing.T) {
	got, err := site().Read(env("DOCKER_MOUNTS=/x:/y/,./data:/d:ro,/m:/m:rslave,/n:/n:ro+private", "DOCKER_TMPFS_MOUNTS=/t", "DOCKER_RUN_OVERRIDE_DISABLE=TRUE"))
	want := []Mount{
		{Source: "/x", Target: "/y", Writable: true}, {Source: "data", Target: "/d"}, {Source: "/m", Target: "/m", Writable: true, Follows: true},
		{Source: "/n", Target: "/n"}, {Source: "/a", Target: "/b"},
	}
	if err != nil || !reflect.DeepEqual(got.Mounts, want) || !reflect.DeepEqual(got.Tmpfs, []string{"/t", "/run"}) || !got.EntryPoint {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestWhatCannotBeGivenIsRefusedByName(t *testing.T) {
	for change, phrase := range map[string]string{
		"TYPE=javasandbox":                                             "allowed-runtimes",
		"DOCKER_IMAGE=":                                                "DOCKER_IMAGE is not set",
		"DOCKER_IMAGE=r.test:50001/a":                                  "docker.trusted.registries",
		"DOCKER_IMAGE=s.test/teams/a":                                  "docker.trusted.registries",
		"DOCKER_IMAGE=s.test/team/../other":                            "is not the name of an image",
		"DOCKER_IMAGE=r.test:5000/a?x=1":                               "is not the name of an image",
		"DOCKER_IMAGE=r.test:5000/a@sha256:abc":                        "is not the name of an image",
		"DOCKER_IMAGE=/var/lib/layout":                                 "is not the name of an image",
		"DOCKER_IMAGE=r.test:5000/" + strings.Repeat("a", longestName): "the limit is 255",
		"DOCKER_RUN_PRIVILEGED_CONTAINER=true":                         "no privileged container",
		"DOCKER_CONTAINER_PID_NAMESPACE=host":                          "the host's pid namespace",
		"DOCKER_SERVICE_MODE=true":                                     "no service mode",
		"DOCKER_CONTAINER_NETWORK=bridge":                              "no bridge",
		"DOCKER_CONTAINER_NETWORK=none":                                "does not allow the network",
		"DOCKER_RUNTIME=kata":                                          "DOCKER_RUNTIME",
		"YARN_SYSFS_ENABLE=true":                                       "sysfs",
		"DOCKER_CONTAINER_HOSTNAME=a b":                                "DOCKER_CONTAINER_HOSTNAME",
		"DOCKER_MOUNTS=/a":                                             "SOURCE:TARGET",
		"DOCKER_MOUNTS=/a:/b,":                                         "SOURCE:TARGET",
		"DOCKER_MOUNTS=/a:/b:z":                                        "no mode",
		"DOCKER_MOUNTS=/a:/b/..":                                       "no place for a mount",
		"DOCKER_TMPFS_MOUNTS=" + strings.Repeat("/a,", mostMounts):     "more than 256 mounts",
		"DOCKER_CLIENT_CONFIG=config.json":                             "neither a URL nor an absolute path",
	} {
		if _, err := site().Read(env(change)); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%.60s: got %v, want %q", change, err, phrase)
		}
	}
}

func TestTheSiteChoosesForALaunchThatNamesNoRuntime(t *testing.T) {
	rules := site()
	if request, err := rules.Read(nil); request != nil || err != nil {
		t.Errorf("got %+v and %v, want the host", request, err)
	}
	rules.Default, rules.NoHost = Runc, true
	if request, err := rules.Read(nil); err != nil || request.Image != (Reference{Origin: Store, Path: "/usual:1"}) {
		t.Errorf("got %+v and %v, want the site's image", request, err)
	}
	if _, err := rules.Read(env("TYPE=default")); err == nil {
		t.Error("a container may run on the host, which the site forbids")
	}
}

func FuzzRead(f *testing.F) {
	f.Add("r.test:5000/a/b:1", "/a:/b:ro+rslave,c:/d", "hdfs://nn/config.json")
	f.Fuzz(func(t *testing.T, name, mounts, config string) {
		request, err := site().Read(env("DOCKER_IMAGE="+name, "DOCKER_MOUNTS="+mounts, "DOCKER_CLIENT_CONFIG="+config))
		if err != nil {
			return
		}
		repository, version := request.Image.Split()
		if url := "/v2/" + repository + "/manifests/" + version; path.Clean(url) != url || strings.ContainsAny(url+request.Image.Host, "?#%@\\ ") {
			t.Errorf("%q leads to %s%s", name, request.Image.Host, url)
		}
		for _, mount := range request.Mounts {
			if mount.Target == "/" || path.Clean("/"+mount.Target) != mount.Target || path.Clean(mount.Source) != mount.Source {
				t.Errorf("%q has the mount %+v", mounts, mount)
			}
		}
	})
}

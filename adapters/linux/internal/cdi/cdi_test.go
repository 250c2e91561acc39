package cdi

import (
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"bobbin/domain"
)

// The stand-ins are /dev/null and /dev/zero. Their names say nothing of their minor numbers.
const (
	major, null, zero = 1, 3, 5

	sound = `cdiVersion: 0.5.0
kind: nvidia.com/gpu
devices:
- name: "0"
  containerEdits: {deviceNodes: [{path: /dev/nvidia0, hostPath: /dev/zero}]}
- name: "0:0"
  containerEdits: {deviceNodes: [{path: /dev/slice, hostPath: /dev/null}]}
- name: all
  containerEdits: {deviceNodes: [{path: /dev/nvidia0, hostPath: /dev/zero}, {path: /dev/nvidia1, hostPath: /dev/null}]}
- name: other
  containerEdits: {deviceNodes: [{path: /dev/nvidia1, hostPath: /dev/null}]}
containerEdits:
  env: [A=b=c]
  mounts: [{hostPath: /host/tool, containerPath: /usr/bin/tool}]
  hooks:
  - {hookName: createContainer, path: /hook, args: [hook, create-symlinks, --link, "tool::/usr/bin/alias"]}
`
)

func dirWith(t *testing.T, content string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/nvidia.yaml", []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAGPUIsFoundByItsDeviceNumber(t *testing.T) {
	dirs := []string{"/no/such/directory", dirWith(t, sound)}
	want := Edits{
		Devices: []Bind{{"/dev/null", "/dev/nvidia1"}}, Mounts: []Bind{{"/host/tool", "/usr/bin/tool"}},
		Links: []Link{{"/usr/bin/alias", "tool"}}, Env: map[string]string{"A": "b=c"},
	}
	if got, err := Resolve(dirs, major, []domain.GPUMinor{null}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("for one: got %+v and %v", got, err)
	}
	want.Devices = append(want.Devices, Bind{"/dev/zero", "/dev/nvidia0"})
	if got, err := Resolve(dirs, major, []domain.GPUMinor{null, zero}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("for two: got %+v and %v", got, err)
	}
}

func TestALaterDirectoryWins(t *testing.T) {
	dirs := []string{dirWith(t, sound), dirWith(t, strings.NewReplacer("A=b=c", "A=later", "name: other", "name: renamed").Replace(sound))}
	if got, err := Resolve(dirs, major, []domain.GPUMinor{null}); err != nil || got.Env["A"] != "later" {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestABadFileIsRefusedByName(t *testing.T) {
	for phrase, content := range map[string]string{
		"describes the GPU with the minor number 3": strings.ReplaceAll(sound, "/dev/null", "/dev/full"),
		"nvidia.yaml cannot be used":                "kind: [",
		`a mount of the type "tmpfs"`:               strings.Replace(sound, "{hostPath: /host", "{type: tmpfs, hostPath: /host", 1),
		"an absolute path of the host":              strings.Replace(sound, "/host/tool", "tool", 1),
		"an absolute path beneath /":                strings.Replace(sound, "/usr/bin/tool", "/usr/..", 1),
		"more than 8388608 bytes":                   sound + strings.Repeat("#", mostBytes),
	} {
		if _, err := Resolve([]string{dirWith(t, content)}, major, []domain.GPUMinor{null}); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}

func FuzzResolve(f *testing.F) {
	f.Add(sound)
	f.Add(strings.Replace(sound, "mounts: [", "mounts: [null, ", 1))
	f.Add(strings.Replace(sound, "deviceNodes: [", "deviceNodes: [null, ", 1))
	f.Add(sound + "  - null\n")
	f.Fuzz(func(t *testing.T, content string) {
		edits, err := Resolve([]string{dirWith(t, content)}, major, []domain.GPUMinor{null})
		if err != nil {
			return
		}
		taken := map[string]bool{"/": true}
		for _, link := range edits.Links {
			edits.Mounts = append(edits.Mounts, Bind{Host: "/", Path: link.Path})
		}
		for _, bind := range slices.Concat(edits.Devices, edits.Mounts) {
			if taken[bind.Path] || path.Clean("/"+bind.Path) != bind.Path || !path.IsAbs(bind.Host) {
				t.Errorf("%+v is among %+v", bind, edits)
			}
			taken[bind.Path] = true
		}
	})
}

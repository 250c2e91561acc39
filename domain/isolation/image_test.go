package isolation

import (
	"fmt"
	"strings"
	"testing"

	"bobbin/domain/images"
)

func TestWhatAMountGivesAnImage(t *testing.T) {
	const kept, closed = "the node keeps that source", "may not enter"
	for mount, want := range map[string]string{
		"/data/open:/d:rw+rslave":          "/data/open at /d, writable",
		"/data/closed:/d:ro":               "/data/closed at /d",
		"/data/closed/listed/file:/d:ro":   "/data/closed/listed/file at /d",
		"/data/own/file:/d:ro":             "/data/own/file at /d",
		"/data/closed/file:/d:ro":          closed,
		"/data/closed/file:/etc/passwd:ro": closed,
		"/data/passwd:/etc/passwd:ro":      "passwd from /data/passwd",
		"/a/local/bob/file:/d:ro":          kept,
		"/a/local/bob/file:/etc/group:ro":  kept,
		"/state/node/state.db:/d:ro":       kept,
		"/a/local:/a/local:rw":             "",
		"/a:/d:ro":                         "/a at /d; nothing at /d/local",
		"/data/far:/d:rw":                  "hosts share its file system",
		"/data:/d:rw":                      "hosts share its file system",
		"/data/far:/d:ro":                  "/data/far at /d",
	} {
		host, m := newHost(t)
		m.inodes = map[string]Inode{"/data/closed": {Mode: 0o750}, "/data/own": {UID: 10, Mode: 0o700}}
		m.mounted = append(m.mounted, FileSystem{"/data/far", "nfs"})
		parsed, _ := images.ParseMount(mount)
		plan, err := host.InImage(Guest{
			Container: Container{Identity: Identity{UID: 10, GID: 10}, Leased: true},
			Mounts:    []images.Mount{parsed}, Listed: []string{"/a", "/data", "/data/closed/listed", "/state"},
		})
		if got := describeAdded(plan); err == nil && got != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q and %v, want %q", mount, got, err, want)
		}
	}
}

// describeAdded leaves out what every container has.
func describeAdded(plan Furnishing) string {
	var added []string
	for _, m := range plan.Mounts {
		switch m.Source {
		case HostPath:
			added = append(added, fmt.Sprint(m.From, " at ", m.Target, map[bool]string{true: ", writable"}[m.Writable], map[bool]string{true: ", following"}[m.Follows]))
		case Memory:
			added = append(added, "nothing at "+m.Target)
		}
	}
	for _, file := range []string{"passwd", "group"} {
		if from := plan.HostEtc[file]; from != "" {
			added = append(added, file+" from "+from)
		}
	}
	return strings.Join(added, "; ")
}

package audit

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

var must = linuxtest.Must

// record appends as a node that has just started, and returns the uids that the log then has.
func record(t *testing.T, stateDir string, size int64, uid domain.UID) (uids []domain.UID) {
	t.Helper()
	state, err := safefs.Open(stateDir)
	must(t, err)
	defer state.Close()
	log, err := Open(state, safefs.Owner{UID: uint32(os.Geteuid()), GID: uint32(os.Getegid())})
	must(t, err)
	defer log.Close()
	log.fileSize = size
	must(t, log.Append(uid, "alice", Claimed))
	entries, err := Read(stateDir)
	must(t, err)
	for _, entry := range entries {
		uids = append(uids, entry.UID)
	}
	return uids
}

func TestATornLineLosesNoOther(t *testing.T) {
	for _, torn := range []string{`{"time":"20`, "\x00\x00\x00"} {
		state := t.TempDir()
		record(t, state, fileSize, 1)
		file, err := os.OpenFile(filepath.Join(state, dirName, fileName(1)), os.O_WRONLY|os.O_APPEND, 0)
		must(t, err)
		_, err = file.WriteString(torn)
		must(t, err)
		must(t, file.Close())
		if got := record(t, state, fileSize, 2); !slices.Equal(got, []domain.UID{1, 2}) {
			t.Errorf("after %q the log has %v", torn, got)
		}
	}
}

func TestOnlyTheOldestFilesGo(t *testing.T) {
	state := t.TempDir()
	var all []domain.UID
	for uid := range domain.UID(keptFiles + 3) {
		all = append(all, uid)
		if got, want := record(t, state, 1, uid), all[max(len(all)-keptFiles, 0):]; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestAMissingLogIsEmptyButAMissingStateDirectoryIsNot(t *testing.T) {
	state := t.TempDir()
	if entries, err := Read(state); err != nil || len(entries) > 0 {
		t.Errorf("got %v and %v", entries, err)
	}
	_, err := Read(filepath.Join(state, "missing"))
	linuxtest.Refused(t, err, "no such file")
}

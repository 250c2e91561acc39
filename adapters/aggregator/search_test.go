package aggregator_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"bobbin/adapters/aggregator"
	"bobbin/domain"
	"bobbin/ports"
)

func (f *fixture) readBack(user string, id domain.ContainerID) (all []string, err error) {
	err = aggregator.New(f, f.options, nil).ReadSaved(f.t.Context(), ports.SavedScope{User: user, Container: id},
		func(viewers string) error {
			all = append(all, "viewers "+viewers)
			return nil
		},
		func(log ports.SavedLog, content io.Reader) error {
			text, err := io.ReadAll(io.LimitReader(content, 1<<10))
			all = append(all, fmt.Sprintf("%s %d %.60s", log.Name, log.Size, text))
			return err
		})
	return all, err
}

func inEachFormat(t *testing.T, test func(f *fixture)) {
	for _, format := range []aggregator.Format{aggregator.TFile, aggregator.Indexed} {
		for _, compress := range []bool{false, true} {
			t.Run(fmt.Sprint(format, compress), func(t *testing.T) {
				f := newFixture(t)
				f.options.Format, f.options.Compress = format, compress
				test(f)
			})
		}
	}
}

func TestWhatIsSavedIsReadBack(t *testing.T) {
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	inEachFormat(t, func(f *fixture) {
		f.write(one, "é")
		must(f.t, os.WriteFile(f.path(one, "large"), noise, 0o600))
		f.write(two, "stderr", "stdout")
		request := lastUpload(domain.LogRules{})
		request.Spec.Viewers = "bob team"
		f.upload(request)
		for id, want := range map[domain.ContainerID][]string{
			one:                             {"viewers bob team", fmt.Sprintf("large %d %.60s", len(noise), noise), "é 44 <" + one.String() + "/é>"},
			two:                             {"viewers bob team", "stderr 48 <" + two.String() + "/stderr>", "stdout 48 <" + two.String() + "/stdout>"},
			{Attempt: one.Attempt, Seq: 99}: {"viewers bob team"},
		} {
			if got, err := f.readBack("alice", id); err != nil || !slices.Equal(got, want) {
				f.t.Errorf("%s: got %q and %v, want %q", id, got, err, want)
			}
		}
		for _, user := range []string{"bob", "", "bob/../alice", ".."} {
			if got, err := f.readBack(user, one); got != nil || err != nil {
				f.t.Errorf("%q has %q, %v", user, got, err)
			}
		}
	})
}

func TestACallerWhoIsRefusedGetsNoLog(t *testing.T) {
	inEachFormat(t, func(f *fixture) {
		f.write(one, "stdout")
		f.upload(lastUpload(domain.LogRules{}))
		refusal := errors.New("no")
		err := aggregator.New(f, f.options, nil).ReadSaved(f.t.Context(), ports.SavedScope{User: "alice", Container: one},
			func(string) error { return refusal },
			func(ports.SavedLog, io.Reader) error { return errors.New("a log is read") })
		if !errors.Is(err, refusal) {
			f.t.Error(err)
		}
	})
}

// A submitter can put any bytes in the place of their own file.
func FuzzSavedLogs(f *testing.F) {
	for _, indexed := range []bool{false, true} {
		seed := newFixture(f)
		if indexed {
			seed.options.Format = aggregator.Indexed
		}
		seed.write(one, "stdout")
		content, err := os.ReadFile(seed.upload(lastUpload(domain.LogRules{})).Path)
		must(f, err)
		f.Add(content, indexed)
	}
	f.Fuzz(func(t *testing.T, content []byte, indexed bool) {
		x := newFixture(t)
		if indexed {
			x.options.Format = aggregator.Indexed
		}
		dir := filepath.Join(x.options.Root, "alice/bucket-logs-tfile/0042", app.String())
		must(t, errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/worker_8041", content, 0o600)))
		if got, err := x.readBack("alice", one); err == nil && len(got) == 0 {
			t.Error("a file is neither read nor refused")
		}
	})
}

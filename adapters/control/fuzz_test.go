package control

import (
	"context"
	"encoding/json"
	"os"
	"testing"
	"time"

	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/ports"
)

type emptyHost struct{}

func (emptyHost) Sight(context.Context, []domain.Placement) ([]ports.Sighting, error) {
	return nil, nil
}

func FuzzQuestions(f *testing.F) {
	const id = "container_1700000000000_0001_01_000001"
	for _, seed := range []string{
		`{"Subject":"` + id + `","Sight":true}`, `{"Search":{"Text":"1_1"}}`, `{"Finished":{"Most":-1,"Endings":["odd"]}}`,
		`{"ListLogs":{"Container":"` + id + `","Uploads":true}}`, `{"OpenLog":{"Container":"` + id + `","Name":"../../etc/passwd"}}`,
	} {
		f.Add(seed)
	}
	dir, err := os.OpenRoot(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	journal := &Journal{Archive: finished.Open(dir, finished.Options{Bytes: 1 << 20, Keep: time.Hour}, func(string, error) {})}
	f.Cleanup(journal.Close)
	refused, _ := domain.ParseContainerID(id)
	journal.Refused(time.Now(), domain.RefusedStart{Container: refused, User: "alice"})
	s := &Server{sources: Sources{
		Reporter: NewReporter("", fixedNode{}, journal), Host: emptyHost{},
		Application: func(context.Context, domain.AppID) (ports.Application, error) {
			return ports.Application{}, &domain.RefusalError{Reason: domain.RefusedUnknown}
		},
	}}
	f.Fuzz(func(t *testing.T, text string) {
		var q question
		if json.Unmarshal([]byte(text), &q) != nil {
			return
		}
		a, file, _ := s.answer(t.Context(), &q)
		if _, err := json.Marshal(a); err != nil || file != nil {
			t.Errorf("a node without logs has given the file %v, and an answer that is encoded with %v", file, err)
		}
	})
}

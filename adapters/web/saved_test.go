package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"bobbin/ports"
)

const forgotten = "container_1700000000000_0009_01_000001"

// archive has two uploads of one log of carol's, which bob may read.
type archive struct{ broken error }

func (a archive) ReadSaved(_ context.Context, scope ports.SavedScope, admit func(string) error, visit func(ports.SavedLog, io.Reader) error) error {
	if a.broken != nil || scope.User != "carol" {
		return a.broken
	}
	for _, upload := range [][2]string{{"worker_1", "<first>"}, {"worker_2", "<later>"}} {
		if err := admit("bob"); err != nil {
			return err
		}
		if err := visit(ports.SavedLog{Name: "a&b", Size: 7, File: upload[0]}, strings.NewReader(upload[1])); err != nil {
			return err
		}
	}
	return nil
}

func TestWithoutALogServerThePagesShowAggregatedLogs(t *testing.T) {
	r := start(t, restricted, func(_ *Options, s *Sources) { s.Saved = archive{} })
	const page, route = "/node/containerlogs/" + forgotten + "/carol", "/ws/v1/node/containers/" + forgotten + "/logs"
	r.get(page+"?user.name=bob").want(200, "Aggregated files", "a&amp;b", "upload=worker_2")
	r.get(page+"/a&b?user.name=carol").want(200, "&lt;first&gt;").lacks("<first>", "&lt;later")
	r.get(page+"/a&b?user.name=root&upload=worker_2&format=raw&start=1&end=-1").want(200, "later").lacks("<", ">")
	r.get(page + "/other?user.name=carol").want(404)
	r.get(page + "?user.name=mallory").want(403).lacks("upload=")
	r.get(page + "/a&b?user.name=mallory").want(403).lacks("&lt;first")
	r.get(route+"?user.name=carol").want(200, `{"containerLogsInfo":[{`, `"AGGREGATED"`, `"fileSize":"7"`)
	r.get(route+"?user.name=carol", "Accept: application/xml").want(200, "<containerLogsInfoes><containerLogsInfo>")
	r.get(route+"/a&b?user.name=carol&size=-3").want(200, "on worker_1\nLogAggregationType: AGGREGATED", "LogContents:\nst>\nEnd of", "LogContents:\ner>\nEnd of")
	r.get(route + "?user.name=mallory").want(404)
}

func TestOnlyAnOwnerHearsWhyAggregatedLogsCannotBeRead(t *testing.T) {
	r := start(t, restricted, func(_ *Options, s *Sources) { s.Saved = archive{broken: errors.New("the store is down")} })
	r.get("/node/containerlogs/"+forgotten+"/carol?user.name=carol").want(502, "the store is down")
	r.get("/node/containerlogs/" + forgotten + "/carol?user.name=mallory").want(403).lacks("is down")
}

func TestOtherOriginsAreLetInOnlyAsTheSiteSays(t *testing.T) {
	const allowed = "Access-Control-Allow-Origin"
	rules := &CrossOrigin{Origins: []string{`^https://rm\.example$`}, Methods: []string{"GET"}, Headers: []string{"X-Requested-With"}, MaxAge: 9}
	r := start(t, func(o *Options, _ *Sources) { o.CrossOrigin = rules })
	r.get("/ws/v1/node", "Origin: https://rm.example").want(200).wantHeader(allowed, "https://rm.example").wantHeader("Access-Control-Allow-Credentials", "true")
	r.get("/ws/v1/node", "Origin: https://rm.example.evil").want(200).wantHeader(allowed, "")
	start(t).get("/ws/v1/node", "Origin: https://rm.example").want(200).wantHeader(allowed, "")
	for asked, want := range map[[2]string]string{{"GET", "x-requested-with"}: "https://rm.example", {"PUT", ""}: "", {"GET", "other"}: ""} {
		preflight, answer := httptest.NewRequestWithContext(t.Context(), http.MethodOptions, "/", nil), httptest.NewRecorder()
		preflight.Header = http.Header{"Origin": {"https://rm.example"}, "Access-Control-Request-Method": {asked[0]}, "Access-Control-Request-Headers": {asked[1]}}
		if rules.guard(http.NotFoundHandler()).ServeHTTP(answer, preflight); answer.Code != 200 || answer.Header().Get(allowed) != want {
			t.Errorf("a preflight for %q gets %d and %v", asked, answer.Code, answer.Header())
		}
	}
}

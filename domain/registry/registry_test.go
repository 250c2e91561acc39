package registry_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/domain/registry"
)

func TestHomes(t *testing.T) {
	for user, want := range map[string][]registry.Path{
		"Alice/host@REALM": {"/users/alice"}, "a_b": {"/users/a_b", "/users/a-b"}, "bücher": {"/users/xn--bcher-kva"},
		"": nil, "..": nil, "a\nb": nil, "bu\u0308cher": nil, strings.Repeat("a", 64): nil,
	} {
		if got, err := registry.Homes(user); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q has %q, %v", user, got, err)
		}
	}
}

func TestAccountsGainTheRealmOrAreRefused(t *testing.T) {
	digest, _ := registry.Digest("app", "secret")
	got, err := registry.ParseAccounts(" sasl:yarn@ ,\n sasl:hdfs@OTHER,digest:"+digest.ID+",", "R")
	if want := []registry.Account{{Scheme: "sasl", ID: "yarn@R"}, {Scheme: "sasl", ID: "hdfs@OTHER"}, digest}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for list, phrase := range map[string]string{
		"yarn": "SCHEME:ID", "sasl:yarn@": "needs a realm", "sasl:a@R sasl:b@R": "comma", "world:anyone": "scheme", "digest:app:hunter2": "hash", "ip:me": "IP",
	} {
		if _, err := registry.ParseAccounts(list, ""); err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", list, err, phrase)
		}
	}
}

func TestWithoutARealmInTheSystemAccountsNamesAreShort(t *testing.T) {
	rules := registry.Rules{Realm: "R", System: []registry.Account{{Scheme: "sasl", ID: "yarn"}}}
	if got := rules.AccountOf("alice/host@R").ID; got != "alice" {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsNoRecord(t *testing.T) {
	const head = `{"type":"JSONServiceRecord"`
	for data, phrase := range map[string]string{
		"": "no service record", head: "not a JSON object", `{"x":"JSONServiceRecord"}`: "its type", head + `,"external":[{"api":"a"}]}`: "needs api",
		head + `,"description":1}`: "description", head + ",\"a\":\"\xff\"}": "UTF-8", head + strings.Repeat(" ", registry.MaxRecordBytes) + "}": "bytes",
	} {
		if _, err := registry.ParseRecord([]byte(data)); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%.60q: got %v, want %q", data, err, phrase)
		}
	}
}

func TestUnknownAttributesGoBackAsTheyCame(t *testing.T) {
	const data = `{"a":{"b":[1]},"external":[],"internal":[],"n":null,"s":"7","type":"JSONServiceRecord"}`
	record, _ := registry.ParseRecord([]byte(data))
	if again, err := record.Encode(); string(again) != data {
		t.Errorf("got %s, %v", again, err)
	}
}

func TestWhenATieHasEnded(t *testing.T) {
	id := domain.ContainerID{Attempt: domain.AttemptID{App: domain.AppID{Cluster: 1000, Seq: 1}, Seq: 1}, Seq: 2}
	first, second := registry.AppState{ID: id.App(), Running: true, Attempt: 1}, registry.AppState{ID: id.App(), Running: true, Attempt: 2}
	ended, with, without := registry.AppState{ID: id.App(), Ended: true}, &registry.Roll{Containers: []domain.ContainerID{id}}, &registry.Roll{}
	for persistence, want := range map[registry.Persistence][5]bool{
		registry.Permanent: {}, registry.PerApp: {4: true}, registry.PerAttempt: {3: true, 4: true}, registry.PerContainer: {2: true, 4: true},
	} {
		tie := registry.Tie{Persistence: persistence, ID: id}
		got := [5]bool{tie.HasEnded(first, nil), tie.HasEnded(first, with), tie.HasEnded(first, without), tie.HasEnded(second, with), tie.HasEnded(ended, nil)}
		if got != want {
			t.Errorf("%s: got %v", persistence, got)
		}
	}
	successor := registry.Roll{ManagerID: 2000}
	if since := time.UnixMilli(2000); successor.IsWhole(id.App(), since.Add(10*time.Minute), 10*time.Minute) || !successor.IsWhole(id.App(), since.Add(time.Hour), 10*time.Minute) {
		t.Error("a new ResourceManager must be believed only once its nodes have expired")
	}
}

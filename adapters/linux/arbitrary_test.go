package linux

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/domain"
	"bobbin/ports"
)

// A node that has been taken over sends what it likes, and the containers that it starts plant links for it.
func TestNoRequestLeavesTheGrant(t *testing.T) {
	t.Parallel()
	inQuarantine(t, func(root cgroup.Group) {
		o := newSurroundings(t, root)
		words, served := newVocabulary(o), map[string]int{}
		rapid.Check(t, func(rt *rapid.T) {
			defer o.reset()
			for range 60 {
				kind, r := words.request(rt)
				rt.Logf("%s %+v", kind, r)
				answer, err := o.send(r)
				if err == nil && answer.Read.Fault == "" {
					served[kind]++
				}
				if breach := o.breach(answer); breach != "" {
					rt.Fatal(breach)
				}
			}
		})
		for _, kind := range []string{"Claim", "Scrub", "Launch", "Fetch", "SendSignal", "RemoveApp", "HandOverLogs", "readRequest"} {
			if served[kind] == 0 {
				t.Errorf("every %s was refused, so little was tried: %v", kind, served)
			}
		}
	})
}

func (o *surroundings) send(r request) (response, error) {
	patience := time.Minute
	switch r.Effect.(type) {
	case domain.Await, domain.WatchTags: // which wait for what may never come
		patience = 5 * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return dispatch(ctx, o.rig, r)
}

// vocabulary fills requests by reflection, so that a new field is covered at once.
type vocabulary struct {
	// sound has well-formed values by type, or else by the name of the field.
	sound map[any][]any
	// hostile has them by type, or else by kind.
	hostile map[any][]any
}

func newVocabulary(o *surroundings) vocabulary {
	r, of := o.rig, reflect.TypeOf
	app := appOf(r.alice)
	container := func(seq int64) domain.ContainerID {
		return domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: seq}
	}
	as := func(uid uint32) domain.Tenant { return domain.Tenant{User: "carol", UID: domain.UID(uid)} }
	texts := []any{"", ".", "/", "a\x00b", "a/b", strings.Repeat("n", 300), "link", "link/secret", o.decoy, o.decoy + "/secret", r.config.StateDir, r.config.LocalDirs[0] + "/.."}
	for up := ".."; len(up) < 3*maxClimb; up += "/.." {
		texts = append(texts, up, up+"/decoy", up+"/decoy/secret")
	}
	return vocabulary{
		sound: map[any][]any{
			of(r.alice): {r.alice, r.alice, r.alice, r.bob, as(0), as(0), as(r.config.Node.UID), as(o.uid)}, of(r.alice.UID): {r.alice.UID, r.bob.UID, r.config.Pool[2].UID},
			of(app): {app}, of(container(1)): {planter(app), container(2), container(3)},
			of(domain.Public): {domain.Public, domain.Private, domain.Application}, of(domain.SignalKill): {domain.SignalKill, domain.SignalTerminate},
			of(domain.Source{}): {fileSource(r.path("data")), fileSource(o.decoy + "/secret")},
			"Disk":              {r.config.LocalDirs[0], r.config.LogDirs[0]}, "LocalDirs": {r.config.LocalDirs}, "LogDirs": {r.config.LogDirs},
			"Name": {"data", "prelaunch.out", "file"}, "Map": {"link", "plain"}, "User": {"alice", "bob"}, "ID": {1, 2}, "Scheme": {"file"},
			"Links": {"data", "link"},
		},
		hostile: map[any][]any{
			of(r.alice.UID): {0, r.config.Node.UID, o.uid, r.bob.UID},
			reflect.String:  texts,
			reflect.Int32:   {-1, 0, 1 << 30}, reflect.Int64: {-1, 0, 1 << 62}, reflect.Uint32: {0, 1, 27},
		},
	}
}

func (v vocabulary) request(t *rapid.T) (kind string, r request) {
	examples := []any{readRequest{}, readRequest{}, readRequest{}, domain.Launch{}, domain.Fetch{}, ""}
	for _, effect := range servedEffects {
		examples = append(examples, effect)
	}
	value := reflect.New(reflect.TypeOf(pick(t, examples))).Elem()
	v.fill(t, value, "", false)
	switch filled := value.Interface().(type) {
	case domain.Effect:
		r = request{Effect: filled, Secrets: ports.LaunchContext{Argv: []string{"sleep", "infinity"}}}
	case readRequest:
		r.Read = &filled
	default:
		r.SecretFile = pick(t, v.hostile[reflect.String]).(string)
	}
	return value.Type().Name(), r
}

// pick is even, where rapid's own choice favours the first.
func pick[T any](t *rapid.T, among []T) T {
	return among[rapid.Uint64().Draw(t, "")*0x9e3779b97f4a7c15>>32%uint64(len(among))]
}

// fill spoils few parts of a request, since one refusal would hide the others.
func (v vocabulary) fill(t *rapid.T, value reflect.Value, field string, spoil bool) {
	spoil = pick(t, []bool{false, false, false, false, false, false, spoil, spoil, spoil, spoil, true})
	table, keys := v.sound, []any{value.Type(), field}
	if spoil && field != "Scheme" { // any other could leave this host
		table, keys = v.hostile, []any{value.Type(), value.Kind()}
	}
	for _, key := range keys {
		if choices := table[key]; choices != nil {
			if choice := reflect.ValueOf(pick(t, choices)); choice.CanConvert(value.Type()) {
				value.Set(choice.Convert(value.Type()))
				return
			}
		}
	}
	switch value.Kind() {
	case reflect.Bool:
		value.SetBool(pick(t, []bool{false, true}))
	case reflect.Pointer:
		if pick(t, []bool{false, false, true}) {
			value.Set(reflect.New(value.Type().Elem()))
			v.fill(t, value.Elem(), field, spoil)
		}
	case reflect.Slice:
		if pick(t, []bool{false, true}) {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
			v.fill(t, value.Index(0), field, spoil)
		}
	case reflect.Struct:
		for part, inner := range value.Fields() {
			if inner.CanSet() {
				v.fill(t, inner, part.Name, spoil)
			}
		}
	}
}

func planter(app domain.AppID) domain.ContainerID {
	return domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}
}

// reset leaves one container of Alice's running, which has put links to the decoy wherever the warden will look.
func (o *surroundings) reset() {
	r := o.rig
	for _, account := range r.config.Pool {
		must(r.t, r.scrub(domain.Tenant{UID: domain.UID(account.UID)}))
	}
	must(r.t, r.RemoveLogs(r.t.Context(), domain.RemoveLogs{App: appOf(r.alice)}))
	must(r.t, r.claim(r.alice))
	must(r.t, r.claim(r.bob))
	r.launched = nil
	r.start(r.alice, fmt.Sprintf(`mkdir -p ../output/plain; echo own >../output/plain/file.out; ln -s %[1]s/secret ../output/plain/file.out.index
		for dir in . .. ../output ${LOG_DIRS//,/ }; do ln -s %[1]s $dir/link; ln -s %[1]s/secret $dir/file; done
		ln -s %[1]s "../${CONTAINER_ID%%1}3"`, o.decoy))
}

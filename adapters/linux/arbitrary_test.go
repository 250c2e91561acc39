package linux

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

// A node that has been taken over sends what it likes, and the containers that it starts plant links for it.
func TestNoRequestLeavesTheGrant(t *testing.T) {
	t.Parallel()
	inQuarantine(t, func(root cgroup.Group) {
		o := newSurroundings(t, root)
		words, served := newVocabulary(o), map[string]int{}
		// The fragile come first, while what they need is still there.
		turns := slices.Concat(slices.Repeat([][]any{fragile}, 15), slices.Repeat([][]any{words.examples}, 50))
		try := func(rt *rapid.T) {
			defer o.reset()
			for _, examples := range turns {
				kind, r := words.request(rt, examples)
				rt.Logf("%s %+v", kind, r)
				answer, err := o.send(r)
				if err == nil {
					served[kind]++
				}
				if breach := o.breach(answer, err); breach != "" {
					rt.Fatal(breach)
				}
			}
		}
		// Chance can leave a kind unserved. Under a fixed seed the same round would do so again, so the next has only those.
		for round := 1; round <= 5 && len(words.unserved(served)) > 0; round++ {
			rapid.Check(t, try)
			turns = slices.Repeat([][]any{words.unserved(served)}, 40*round)
		}
		if left := words.unserved(served); len(left) > 0 {
			t.Errorf("every %T was refused, so little was tried: %v", left[0], served)
		}
	})
}

// fragile has the requests that are most often refused.
var fragile = []any{openLog{}, removeLog{}, openAppFile{}, openUpload{}, domain.Launch{}, domain.Fetch{}, domain.LinkResources{}}

func (v vocabulary) unserved(served map[string]int) (examples []any) {
	for _, example := range v.examples {
		// There is no file of tags to watch or reload, no secret one, and no Java service.
		if kind := reflect.TypeOf(example).Name(); served[kind] == 0 && !slices.Contains([]string{"WatchTags", "reload", "readSecret", "startJVM"}, kind) {
			examples = append(examples, example)
		}
	}
	return examples
}

func (o *surroundings) send(r request) (any, error) {
	patience := time.Minute
	switch r.Body.(type) {
	case domain.Await, domain.WatchTags: // which wait for what may never come
		patience = 5 * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return o.rig.send(ctx, r)
}

// vocabulary fills requests by reflection, so that a new field is covered at once.
type vocabulary struct {
	examples []any
	cached   domain.CacheEntry
	// sound has well-formed values by type, or else by the name of the field.
	sound map[any][]any
	// hostile has them by type, or else by kind.
	hostile     map[any][]any
	commands    []any
	credentials [][]byte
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
	write := "echo >>" + o.decoy + "/secret"
	examples := slices.Repeat(fragile, 3)
	for _, route := range ports.Routes {
		if route.OnHost {
			examples = append(examples, route.Call)
		}
	}
	for _, value := range queryTypes {
		if _, is := value.(query); is {
			examples = append(examples, value)
		}
	}
	return vocabulary{
		examples: examples, cached: o.cached(),
		commands:    []any{write, "$(" + write + ")", `"; ` + write + `; "`, "'\n" + write + "\n'"},
		credentials: [][]byte{nil, []byte("HDTS\x00\x00\x00"), []byte("HDTS\x00\x00\x01\x0c../../secret\x01x"), []byte("HDTS\x01\xff")},
		sound: map[any][]any{
			of(r.alice): {r.alice, r.alice, r.alice, r.bob, as(0), as(0), as(r.config.Node.UID), as(o.uid)}, of(r.alice.UID): {r.alice.UID, r.bob.UID, r.config.Pool[2].UID},
			of(app): {app}, of(container(1)): {planter(app), container(2), container(3)},
			of(domain.Public): {domain.Public, domain.Private, domain.Application}, of(domain.SignalKill): {domain.SignalKill, domain.SignalTerminate},
			of(domain.Source{}): {fileSource(r.path("data")), fileSource(o.decoy + "/secret")},
			"Disk":              {r.config.LocalDirs[0], r.config.LogDirs[0]}, "LocalDirs": {r.config.LocalDirs}, "LogDirs": {r.config.LogDirs},
			"Name": {"data", "data", "prelaunch.out", "file"}, "Path": {"output/link/secret", "output/plain/file.out", "output/plain/file.out", "link/secret"}, "Prefix": {"secret", "none"},
			"User": {"alice", "bob"}, "ID": {1, 2}, "Scheme": {"file"},
			"Links": {"data", "link"},
		},
		hostile: map[any][]any{
			of(r.alice.UID): {0, r.config.Node.UID, o.uid, r.bob.UID},
			reflect.String:  texts,
			reflect.Int32:   {-1, 0, 1 << 30}, reflect.Int64: {-1, 0, 1 << 62}, reflect.Uint32: {0, 1, 27},
		},
	}
}

func (v vocabulary) request(t *rapid.T, examples []any) (kind string, r request) {
	value := reflect.New(reflect.TypeOf(pick(t, examples))).Elem()
	v.fill(t, value, "", false)
	r = request{Body: value.Interface(), Secrets: ports.Secrets{Launch: &ports.LaunchContext{Argv: []string{"sleep", "infinity"}}}}
	if pick(t, []bool{false, false, true}) {
		r.Secrets = ports.Secrets{Launch: new(v.secrets(t)), Tokens: [][]byte{pick(t, v.credentials)}}
	}
	if _, is := r.Body.(readSecret); is {
		r.Body = readSecret{pick(t, v.hostile[reflect.String]).(string)}
	}
	return value.Type().Name(), r
}

// secrets would write in the decoy, if root evaluated any of them.
func (v vocabulary) secrets(t *rapid.T) ports.LaunchContext {
	text := func() string { return pick(t, slices.Concat(v.hostile[reflect.String], v.commands)).(string) }
	name := pick(t, []string{"A", "BASH_ENV", "ENV", "LD_PRELOAD", "PATH", "HOME", "LOG_DIRS", "HADOOP_TOKEN_FILE_LOCATION", text()})
	return ports.LaunchContext{
		Commands: []string{text(), "; exec sleep infinity"}, Argv: pick(t, [][]string{nil, nil, {text(), text()}}),
		Env: map[string]string{name: text()}, Credentials: pick(t, v.credentials),
	}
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
		length := pick(t, []int{0, 0, 0, 1, 1, 2})
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			v.fill(t, value.Index(i), field, spoil)
		}
	case reflect.Struct:
		isCached := value.Type() == reflect.TypeOf(v.cached) && pick(t, []bool{false, true})
		if isCached { // with any name
			value.Set(reflect.ValueOf(v.cached))
		}
		for part, inner := range value.Fields() {
			if inner.CanSet() && (!isCached || part.Name == "Name") {
				v.fill(t, inner, part.Name, spoil)
			}
		}
	}
}

func planter(app domain.AppID) domain.ContainerID {
	return domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}
}

func (o *surroundings) cached() domain.CacheEntry {
	r := o.rig
	return domain.CacheEntry{ID: 3, Disk: r.config.LocalDirs[0], Visibility: domain.Application, Tenant: r.alice, App: appOf(r.alice), Name: "data"}
}

// reset leaves a resource and one container of Alice's running, which has put links to the decoy wherever the warden will look.
func (o *surroundings) reset() {
	r := o.rig
	for _, account := range r.config.Pool {
		must(r.t, r.scrub(domain.Tenant{UID: domain.UID(account.UID)}))
	}
	must(r.t, porttest.Tell(r.t.Context(), r, domain.RemoveLogs{App: appOf(r.alice)}))
	must(r.t, r.claim(r.alice))
	must(r.t, r.claim(r.bob))
	_, err := porttest.Fetch(r.t.Context(), r, domain.Fetch{Entry: o.cached(), Source: fileSource(r.path("data"))}, nil)
	must(r.t, err)
	r.launched = nil
	r.start(r.alice, fmt.Sprintf(`mkdir -p ../output/plain; echo own >../output/plain/file.out; ln -s %[1]s/secret ../output/plain/file.out.index
		for dir in . .. ../output ${LOG_DIRS//,/ }; do ln -s %[1]s $dir/link; ln -s %[1]s/secret $dir/file; done
		ln -s %[1]s "../${CONTAINER_ID%%1}3"`, o.decoy))
}

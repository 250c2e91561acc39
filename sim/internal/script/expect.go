package script

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"bobbin/domain"
	"bobbin/domain/core"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/fault"
)

// NoState is the state of something that its node has never had.
const NoState = "absent"

// NodeDown is the state of a node that has no process.
const NodeDown = "down"

// states lists what each kind may be expected to be.
var states = sync.OnceValue(func() map[Kind][]string {
	all := map[Kind][]string{
		KindNode: {NodeDown}, KindFile: {NoState}, KindApp: {NoState}, KindContainer: {NoState},
		KindRecord: {RecordBound, RecordGone},
		KindJob:    {string(cluster.JobRunning), string(cluster.JobSucceeded), string(cluster.JobFailed)},
	}
	kinds := map[string]Kind{
		"node": KindNode, "application": KindApp, "container": KindContainer, "lease": KindUID, "resource": KindFile,
		"disk": KindDisk,
	}
	for _, lifecycle := range core.Lifecycles() {
		kind := kinds[string(lifecycle.Kind)]
		for _, t := range lifecycle.Transitions {
			all[kind] = append(all[kind], t.From.String(), t.To.String())
		}
		slices.Sort(all[kind])
		all[kind] = slices.Compact(all[kind])
	}
	return all
})

// property is something other than a state that can be expected.
type property struct {
	key string
	// read returns the value in the spelling that the world uses.
	read func(l *line, key, text string) string
}

func asText(_ *line, _, text string) string { return text }

func asNumber(l *line, key, text string) string {
	return strconv.FormatInt(l.between(-maxCount, maxCount)(key, text), 10)
}

func asUID(l *line, _, text string) string {
	return strconv.Itoa(int(l.uidNamed("uid" + strings.TrimPrefix(text, "uid"))))
}

func asRefusal(l *line, key, text string) string {
	reasons := []string{
		"no", string(domain.RefusedNotReady), string(domain.RefusedExpired), string(domain.RefusedDuplicate),
		string(domain.RefusedStaleManager), string(domain.RefusedUnknown), string(domain.RefusedInvalid),
	}
	return reasons[l.choose("value for "+key, text, reasons)]
}

func asHealth(l *line, key, text string) string {
	states := []string{"healthy", "unhealthy"}
	return states[l.choose("value for "+key, text, states)]
}

var properties = map[Kind][]property{
	KindContainer: {
		{"status", asNumber}, {"says", asText}, {"uid", asUID}, {"launches", asNumber}, {"processes", asNumber}, {"refused", asRefusal},
		{"tag", asNumber}, {"memory-mb", asNumber}, {"links", asText}, {"layers", asText}, {"failed", asText}, {"gpus", asText},
	},
	KindApp: {
		{"files", asNumber}, {"logs", asNumber}, {"kept", asNumber},
		{"saved", asNumber}, {"saved-for", asText}, {"aggregation", asLogStatus}, {"says", asText}, {"secrets", asNumber}, {"entries", asNumber}, {"homes", asNumber},
	},
	KindUID:  {{"user", asText}, {"says", asText}, {"files", asNumber}, {"processes", asNumber}},
	KindFile: {{"fetches", asNumber}, {"copies", asNumber}, {"staged", asNumber}, {"originals", asNumber}, {"uploads", asNumber}, {"says", asText}},
	KindDisk: {{"entries", asNumber}, {"shelves", asNumber}},
	KindNode: {
		{"aborts", asNumber}, {"records", asNumber}, {"memory-mb", asNumber}, {"cores", asNumber}, {"keepers", asNumber},
		{"health", asHealth}, {"says", asText}, {"partition", asText}, {"confirmed", asNumber},
		{"counts", asText},
	},
}

func (l *line) named() Named {
	name := l.refer(l.word("a name"), KindContainer, KindApp, KindJob, KindFile, KindUID, KindNode, KindDisk, KindRecord)
	e := Named{Kind: l.kindOf(name), Name: name}
	switch e.Kind {
	case KindNode:
		e.Node = l.nodeNamed("", name)
	case KindUID:
		e.UID, e.Node = l.uidNamed(name), l.on()
	case KindDisk:
		number := l.between(1, int64(l.scenario.Cluster.Disks))("the disk", name[len("disk"):])
		e.Disk, e.Node = domain.DiskNumber(number), l.on()
	case KindApp, KindFile:
		e.Node = l.on()
	}
	return e
}

func readExpect(l *line, patient bool) Action {
	e := Expect{Patient: patient, Named: l.named()}
	if choices := states()[e.Kind]; len(l.words) > 0 && e.Kind != "" {
		e.Facts = append(e.Facts, Fact{Key: "state", Value: choices[l.choose(string(e.Kind)+" state", l.word(""), choices)]})
	}
	for _, p := range properties[e.Kind] {
		if text, ok := l.option(p.key); ok {
			e.Facts = append(e.Facts, Fact{Key: p.key, Value: p.read(l, p.key, text)})
		}
	}
	for _, option := range slices.Clone(l.options) {
		if root, _, isPath := strings.Cut(option.Key, "."); isPath {
			l.choose("start of a path", root, append([]string{"save", "timer", "halt", "record", "change", "reply", "inventory"}, fault.OpNames...))
			l.option(option.Key)
			e.Facts = append(e.Facts, option)
		}
	}
	if len(e.Facts) == 0 && len(l.options) == 0 {
		l.complain("%q needs a state, such as running, or an option, such as status=0", l.verb)
	}
	return e
}

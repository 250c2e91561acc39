// Package swarm writes random scenarios. Each seed switches some kinds of step off
// and reweights the rest, since a fault that always happens hides those behind it.
//
// A seed becomes the text of a scenario, so whatever a sweep finds can be run and edited as a file.
package swarm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"bobbin/sim/internal/fault"
)

// Chooser makes a writer's choices. Zero should give the plainest scenario.
type Chooser interface {
	// IntN returns a number from 0 to n-1.
	IntN(n int) int
}

// Writer writes a scenario, one line at a time.
type Writer struct {
	random             Chooser
	nodes, disks       int
	pool               int
	users              int
	unhurried, uploads bool
	queues, gpus       bool
	crowded            bool // its stores share small disks
	files, images      []string
	apps               []string // that have not finished
	allApps            int
	containers         int
	jobs               int
	keeper             bool
	records            int
}

// NewWriter returns a writer, and the lines that set its cluster up.
func NewWriter(random Chooser) (*Writer, []string) {
	w := &Writer{random: random}
	w.nodes, w.disks, w.users = pick(w, 1, 1, 1, 2, 3), pick(w, 1, 2), pick(w, 2, 3, 5)
	w.pool = pick(w, 1, 1, 2, 2, 3, 0)
	tokenLife, poolWait, retention := pick(w, "20s", "5s", "1m"), pick(w, "2s", "300ms", "10s"), pick(w, "5s", "0s", "200ms", "20s")
	// Most seeds shorten every time-out, so that it falls among the faults. The rest keep production's.
	if w.unhurried = w.sometimes(4, "unhurried") != ""; w.unhurried {
		tokenLife, poolWait, retention = "10m", "30s", "5m"
	}
	slots := w.sometimes(3, " slots=3", " slots=5")
	w.queues = slots != ""
	size, storeDisk := w.sometimes(8, " disk-size=12M", " disk-inodes=40"), w.sometimes(2, " store-disk")
	w.crowded = size == " disk-size=12M" && storeDisk != ""
	lines := []string{
		fmt.Sprintf("cluster nodes=%d disks=%d token-life=%s jitter=%d%s%s%s", w.nodes, w.disks, tokenLife,
			random.IntN(1<<30), w.sometimes(6, " preserve-work=off"), size,
			w.sometimes(2, " log-disks=1")+w.sometimes(2, " memory-cgroup")+storeDisk+w.sometimes(2, " lanes=1", " lanes=2", " lanes=4")+slots+
				pick(w, " overlays", " overlays", "")),
		fmt.Sprintf("node pool=%d pool-wait=%s retention=%s cache=%s%s%s%s", w.pool, poolWait, retention,
			pick(w, "3M", "0", "1G"), w.sometimes(5, " recovery=off"), w.sometimes(3, " supervised"),
			w.sometimes(4, " delete-delay=3s", " delete-delay=200ms")+w.cacheSettings()+w.logSettings()+w.registrySettings()+w.dutySettings()+w.gpuSettings()+
				w.sometimes(2, " tagging")+w.sometimes(8, " java")+w.sometimes(2, " monitor=3s", " monitor=3s", " monitor=500ms")),
		"member alice groups=staff,ingest", "member user1 groups=staff",
	}
	for i := range 1 + random.IntN(5) {
		name := fmt.Sprintf("f%d", i+1)
		w.files = append(w.files, name)
		lines = append(lines, fmt.Sprintf("file %s visibility=%s%s%s%s%s", name, pick(w, "public", "application", "private"),
			w.sometimes(4, " size=2M inodes=10"), w.sometimes(12, " missing"), w.sometimes(3, " archive"), w.sometimes(4, " foreign")))
	}
	if w.sometimes(3, "twins") != "" {
		w.files = append(w.files, "env1", "env2", "env3")
		lines = append(lines, "file env1 visibility=private archive", "file env2 visibility=private archive like=env1", "file env3 visibility=private archive like=env1")
	}
	if w.crowded {
		lines = append(lines, "file bulky visibility=public size=4200K", "file bulkier visibility=public size=6M")
	}
	return w, append(lines, w.declareImages()...)
}

func (w *Writer) cacheSettings() string {
	settings := w.sometimes(3, " evict-every=1s", " evict-every=20s") + w.sometimes(2, " check-disks=2s", " check-disks=2m") +
		w.sometimes(3, " files-per-directory=27", " files-per-directory=28") + w.sometimes(4, " update-images")
	if w.uploads = w.sometimes(2, "uploads") != ""; w.uploads {
		settings += " shared-cache" + pick(w, "", " upload-wait=20ms", " upload-wait=1s") + w.sometimes(5, " upload-non-public=off")
	}
	return settings
}

func (w *Writer) logSettings() string {
	if w.sometimes(2, "aggregation") == "" {
		return w.sometimes(3, " large-logs=1M")
	}
	return " aggregation" + w.sometimes(2, " roll-every=300ms", " roll-every=3s") + w.sometimes(4, " log-policy=failed")
}

// Kind is one kind of step.
type Kind struct {
	Name   string
	Write  func(*Writer) string // empty if there is nothing to do it to
	weight int
	vital  bool // no seed switches it off
}

// Scenario returns a seed's scenario.
func Scenario(seed uint64) string { return strings.Join(Lines(seed), "\n") + "\n" }

// Lines returns its lines.
func Lines(seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, fault.Mix(seed)))
	w, lines := NewWriter(random)
	var deck []int // each kind as often as its weight
	for i, kind := range Kinds {
		if kind.vital || random.IntN(2) == 0 {
			for range kind.weight * (1 + random.IntN(3)) {
				deck = append(deck, i)
			}
		}
	}
	steps := 40 + random.IntN(260)
	lines = slices.Grow(lines, steps)
	for range steps {
		if some := Kinds[deck[random.IntN(len(deck))]].Write(w); some != "" {
			lines = slices.AppendSeq(lines, strings.SplitSeq(some, "\n"))
		}
	}
	return lines
}

func pick[T any](w *Writer, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// sometimes returns one of the choices once in so many times, and otherwise nothing.
func (w *Writer) sometimes(oneIn int, choices ...string) string {
	if w.random.IntN(oneIn) != oneIn-1 {
		return ""
	}
	return pick(w, choices...)
}

package script

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/fault"
)

const (
	maxNodes = 10_000
	maxPool  = 100_000
	maxCount = 1_000_000_000
	// maxTime keeps sums of times far from overflow.
	maxTime = 366 * 24 * time.Hour
)

// read returns an option's value, or otherwise if the line lacks it.
func read[T any](l *line, key string, otherwise T, parse func(key, text string) T) T {
	if text, ok := l.option(key); ok {
		return parse(key, text)
	}
	return otherwise
}

func (l *line) between(least, most int64) func(key, text string) int64 {
	return func(key, text string) int64 {
		n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
		if err != nil || n < least || n > most {
			l.complain("%s must be a whole number from %d to %d, not %q", key, least, most, text)
			return least
		}
		return n
	}
}

func (l *line) number(key string, otherwise, least, most int) int {
	return int(read(l, key, int64(otherwise), l.between(int64(least), int64(most))))
}

func (l *line) seed(key string, otherwise uint64) uint64 {
	return uint64(read(l, key, int64(otherwise), l.between(0, 1<<63-1)))
}

func (l *line) signedTime(key, text string) time.Duration {
	d, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || d.Abs() > maxTime {
		l.complain("%s must be a time such as 250ms, 30s, 10m or 24h, and at most a year, not %q", key, text)
		return 0
	}
	return d
}

func (l *line) time(key, text string) time.Duration {
	d := l.signedTime(key, text)
	if d < 0 {
		l.complain("%s cannot be negative", key)
	}
	return d
}

func (l *line) positiveTime(key, text string) time.Duration {
	d := l.time(key, text)
	if d < time.Millisecond {
		l.complain("%s must be at least 1ms", key)
	}
	return d
}

func (l *line) timeOrForever(key, text string) time.Duration {
	if strings.EqualFold(text, "forever") {
		return fault.Forever
	}
	return l.time(key, text)
}

func (l *line) bytes(key, text string) int64 {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I")
	digits := strings.TrimRight(number, "KMGT")
	n, err := strconv.ParseFloat(digits, 64)
	if unit := number[len(digits):]; unit != "" {
		n *= float64(int64(1) << (10 * (strings.IndexByte("KMGT", unit[0]) + 1)))
	}
	if inRange := n >= 0 && n <= 1<<50; err != nil || len(number) > len(digits)+1 || !inRange {
		l.complain("%s must be a size such as 4096, 64K, 10M or 2G, not %q", key, text)
		return 0
	}
	return int64(n)
}

// rangeOf reads "A..B", or a single value.
func rangeOf[T ~int64](l *line, parse func(key, text string) T) func(key, text string) Range[T] {
	return func(key, text string) Range[T] {
		low, high, isRange := strings.Cut(text, "..")
		if !isRange {
			high = low
		}
		r := Range[T]{Min: parse(key, low), Max: parse(key, high)}
		if r.Min > r.Max {
			l.complain("%s must begin with its lower end, not %q", key, text)
		}
		return r
	}
}

// numbered reads a name such as n2 or uid7.
func numbered(name, prefix string) (int, bool) {
	if len(name) <= len(prefix) || !strings.EqualFold(name[:len(prefix)], prefix) {
		return 0, false
	}
	n, err := strconv.ParseUint(name[len(prefix):], 10, 31)
	return int(n), err == nil
}

func (l *line) nodeNamed(_, name string) int {
	n, ok := numbered(name, "n")
	if nodes := l.scenario.Cluster.Nodes; !ok || n < 1 || n > nodes {
		l.complain("unknown node %q; the nodes are n1 to n%d, and \"cluster nodes=N\" makes more", name, nodes)
		return 0
	}
	return n - 1
}

// on reads the node that a step is about.
func (l *line) on() int { return read(l, "on", 0, l.nodeNamed) }

func (l *line) uidNamed(name string) domain.UID {
	n, ok := numbered(name, "uid")
	if !ok || n < 1 {
		l.complain("unknown uid %q; they are written uid1, uid2 and so on", name)
	}
	return domain.UID(n)
}

// kindOf returns the empty kind for a name that stands for nothing.
func (l *line) kindOf(name string) Kind {
	if _, ok := numbered(name, "n"); ok {
		return KindNode
	}
	if _, ok := numbered(name, "uid"); ok {
		return KindUID
	}
	if _, ok := numbered(name, "disk"); ok {
		return KindDisk
	}
	return l.names[name]
}

func (k Kind) withArticle() string {
	if k == KindApp {
		return "an " + string(k)
	}
	return "a " + string(k)
}

// declare takes a new name.
func (l *line) declare(kind Kind) string {
	name := l.word("a name")
	switch taken := l.kindOf(name); {
	case taken != "":
		l.complain("%q already stands for %s; choose another name", name, taken.withArticle())
	case strings.ContainsAny(name, `/,"`) || name == "." || name == "..":
		l.complain(`%q cannot be a name; use letters, digits, "-" and "."`, name)
	}
	l.names[name] = kind
	return name
}

// refer checks that an earlier line declared the name as one of these kinds.
func (l *line) refer(name string, kinds ...Kind) string {
	switch kind := l.kindOf(name); {
	case name == "" || slices.Contains(kinds, kind):
	case kind != "":
		l.complain("%q is %s, not %s", name, kind.withArticle(), kinds[0].withArticle())
	default:
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(l.names)), func(other string) bool { return !slices.Contains(kinds, l.names[other]) })
		what := "name"
		if len(kinds) == 1 {
			what = string(kinds[0])
		}
		l.complain("%s", unknown(what, name, known))
	}
	return name
}

func (l *line) container() string { return l.refer(l.word("a container"), KindContainer) }

// needs reads the files of a container. To upload one is to need it.
func (l *line) needs() (needs []Need) {
	for _, key := range []string{"needs", "uploads"} {
		for _, name := range l.list(key) {
			needs = append(needs, Need{File: l.refer(name, KindFile), Upload: key == "uploads"})
		}
	}
	return needs
}

func (l *line) list(key string) []string {
	text, _ := l.option(key)
	if text == "" {
		return nil
	}
	return slices.DeleteFunc(strings.Split(text, ","), func(item string) bool { return item == "" })
}

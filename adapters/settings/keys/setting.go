package keys

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Source is a loaded configuration. Its getters note a bad value, and return zero for it.
type Source interface {
	Lookup(key string) (string, bool)
	String(key string) string
	List(key string) []string
	Bool(key string) bool
	Int(key string) int64
	Float(key string) float64
	Bytes(key string) int64
	Duration(key string, unit time.Duration) time.Duration
	Prefixed(prefix string) map[string]string
	Given(key string) bool
	Reject(key, problem string)
}

// Declaration is what is known of a setting, whatever its type.
type Declaration struct {
	// Name is whole. A * in it stands for any text.
	Name string
	// Default is as a site file would have it, and other values may refer to it.
	Default string
	// fallback is what a blank value means, for a key that Hadoop gives no default.
	fallback     string
	takes, means string
}

// Setting is a declared key whose value is a T.
type Setting[T any] struct {
	*Declaration
	read    func(from Source, name string) T
	ifBlank *T
}

// In returns the setting's value. One that is unusable or out of bounds is noted in the source.
func (s Setting[T]) In(from Source) T {
	if s.ifBlank != nil && !s.IsSet(from) {
		return *s.ifBlank
	}
	return s.read(from, s.Name)
}

// For puts a name, such as a script's, in the place of the *.
func (s Setting[T]) For(name string) Setting[T] {
	return s.Named(strings.Replace(s.Name, "*", name, 1))
}

// Named returns the setting under another spelling, with the same type and bounds.
func (s Setting[T]) Named(name string) Setting[T] {
	s.Declaration = &Declaration{Name: name}
	return s
}

func (s Setting[T]) orElse(value T) Setting[T] {
	s.fallback, s.ifBlank = fmt.Sprint(value), &value
	return s
}

// Text returns the value as it is spelt, for one who passes it on.
func (d *Declaration) Text(in Source) string { return in.String(d.Name) }

// IsSet reports whether the key has a value that is not blank, if only by default.
func (d *Declaration) IsSet(in Source) bool { return d.Text(in) != "" }

// IsGiven reports whether the operator has set the key, even to its default.
func (d *Declaration) IsGiven(in Source) bool { return in.Given(d.Name) }

// Raw returns the key's text with its white space, and whether it has any.
func (d *Declaration) Raw(in Source) (string, bool) { return in.Lookup(d.Name) }

// Members returns the values of a key that ends in *, by the text that stands for it.
func (d *Declaration) Members(in Source) map[string]string {
	prefix, members := strings.TrimSuffix(d.Name, "*"), map[string]string{}
	for key, value := range in.Prefixed(prefix) {
		members[strings.TrimPrefix(key, prefix)] = value
	}
	return members
}

func declare[T any](t *topic, name, standard, takes, means string, read func(Source, string) T) Setting[T] {
	d := &Declaration{Name: name, Default: standard, takes: takes, means: means}
	t.declared = append(t.declared, d)
	return Setting[T]{Declaration: d, read: read}
}

func (t *topic) text(name, standard, means string) Setting[string] {
	return declare(t, name, standard, "Text", means, Source.String)
}

func (t *topic) list(name, standard, means string) Setting[[]string] {
	return declare(t, name, standard, "A list", means, Source.List)
}

func (t *topic) flag(name, standard, means string) Setting[bool] {
	return declare(t, name, standard, "`true` or `false`", means, Source.Bool)
}

func (t *topic) size(name, standard, means string) Setting[int64] {
	return declare(t, name, standard, "Bytes, which may end in `k`, `m`, `g` or `t`", means, Source.Bytes)
}

// choice takes one of some words, which have | between them, in any case.
func (t *topic) choice(name, standard, words, means string) Setting[string] {
	return t.oneOf(name, standard, strings.Split(words, "|"), strings.EqualFold, means)
}

// exactChoice is a choice whose case counts.
func (t *topic) exactChoice(name, standard, words, means string) Setting[string] {
	return t.oneOf(name, standard, strings.Split(words, "|"), func(a, b string) bool { return a == b }, means)
}

func (t *topic) oneOf(name, standard string, words []string, same func(a, b string) bool, means string) Setting[string] {
	takes := "`" + strings.Join(words[:len(words)-1], "`, `") + "` or `" + words[len(words)-1] + "`"
	return declare(t, name, standard, takes, means, func(from Source, name string) string {
		if at := slices.IndexFunc(words, func(word string) bool { return same(word, from.String(name)) }); at >= 0 {
			return words[at]
		}
		from.Reject(name, "must be "+strings.ReplaceAll(takes, "`", ""))
		return ""
	})
}

func (t *topic) whole(name, standard string, least, most int64, means string) Setting[int64] {
	bounds := fmt.Sprintf("%d to %d", least, most)
	takes := bounds
	if most == math.MaxInt64 {
		takes = "A whole number"
	}
	return declare(t, name, standard, takes, means, func(from Source, name string) int64 {
		n := from.Int(name)
		if n < least || n > most {
			from.Reject(name, "must be from "+bounds)
		}
		return min(max(n, least), most)
	})
}

// count follows Hadoop, which takes zero or less for the default.
func (t *topic) count(name string, standard int64, means string) Setting[int64] {
	s := t.whole(name, strconv.FormatInt(standard, 10), math.MinInt32, math.MaxInt32, means)
	bounded := s.read
	s.takes = "A whole number; 0 or less is the default"
	s.read = func(from Source, name string) int64 { return cmp.Or(max(bounded(from, name), 0), standard) }
	return s
}

func (t *topic) fraction(name, standard string, least, most float64, means string) Setting[float64] {
	bounds := strconv.FormatFloat(least, 'f', -1, 64) + " to " + strconv.FormatFloat(most, 'f', -1, 64)
	return declare(t, name, standard, bounds+", with a fraction", means, func(from Source, name string) float64 {
		n := from.Float(name)
		if n < least || n > most {
			from.Reject(name, "must be a number from "+bounds)
			return least
		}
		return n
	})
}

// percentage takes more than 100 for 100, as Hadoop does.
func (t *topic) percentage(name, standard, means string) Setting[float64] {
	return declare(t, name, standard, "A percentage above 0", means, func(from Source, name string) float64 {
		if percent := from.Float(name); percent > 0 {
			return min(percent, 100)
		}
		from.Reject(name, "must be a number above 0, such as 90.0")
		return 0
	})
}

// sign says which durations a setting takes.
type sign struct {
	least          time.Duration
	takes, problem string
}

var (
	anySign     = sign{least: math.MinInt64}
	notNegative = sign{least: 0, takes: ", from 0", problem: "cannot be negative"}
	positive    = sign{least: 1, takes: ", above 0", problem: "must be above 0"}
)

func (t *topic) millis(name, standard string, allowed sign, means string) Setting[time.Duration] {
	return declare(t, name, standard, "Milliseconds"+allowed.takes, means, allowed.reader(time.Millisecond))
}

func (t *topic) seconds(name, standard string, allowed sign, means string) Setting[time.Duration] {
	return declare(t, name, standard, "Seconds"+allowed.takes, means, allowed.reader(time.Second))
}

func (s sign) reader(unit time.Duration) func(Source, string) time.Duration {
	return func(from Source, name string) time.Duration {
		d := from.Duration(name, unit)
		if d < s.least {
			from.Reject(name, s.problem)
		}
		return d
	}
}

// Address is a host and a port.
type Address struct {
	Host string
	Port int
}

func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

// address gives usualPort to a value that has no port.
func (t *topic) address(name, standard string, usualPort int, means string) Setting[Address] {
	return declare(t, name, standard, "`HOST:PORT`", means, func(from Source, name string) Address {
		text := from.String(name)
		if !strings.Contains(text, ":") || strings.HasSuffix(text, "]") {
			text = fmt.Sprintf("%s:%d", text, usualPort)
		}
		host, portText, err := net.SplitHostPort(text)
		port, portErr := strconv.ParseUint(portText, 10, 16)
		if err != nil || portErr != nil || host == "" || strings.ContainsAny(host, "${/ ") {
			from.Reject(name, "must be HOST:PORT")
		}
		return Address{Host: host, Port: int(port)}
	})
}

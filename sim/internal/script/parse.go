package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bobbin/domain"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/host"
)

const maxMistakes = 10

// Parse reads a scenario. Its error has a line for each of the first mistakes, with its place.
func Parse(file string, content []byte) (*Scenario, error) { return ParseLines(file, Lines(content)) }

// ParseLines is [Parse] for plain lines.
func ParseLines(file string, lines []string) (*Scenario, error) {
	p := &parser{names: make(map[string]Kind, len(lines)/2), settings: map[int]Node{}, scenario: &Scenario{
		File: file,
		Cluster: Cluster{
			Nodes: 1, Disks: 1, Disk: host.Size{Bytes: 100 << 30, Inodes: 10_000_000},
			Settings: cluster.Settings{Slots: 8, Heartbeat: time.Second, TokenLife: 10 * time.Minute, PreserveWork: true},
		},
		Members: map[string][]string{},
		Node: Node{
			Pool: 2, PoolWait: 30 * time.Second, Retention: time.Minute, Cache: 10 << 30, Recovery: true,
			FilesPerDirectory: 8192, SharedCache: domain.SharedCache{NonPublic: true, Wait: 30 * time.Second},
			GPUs: GPUs{Wait: 2 * time.Minute},
		},
	}}
	var mistakes []error
	note := func(line int, problem string) {
		if problem != "" && len(mistakes) < maxMistakes {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %s", file, line, problem))
		}
	}
	p.scenario.Steps = make([]Step, 0, len(lines))
	for number, text := range lines {
		note(number+1, p.parseLine(number+1, text))
	}
	for _, r := range p.ahead {
		l := line{parser: p}
		l.refer(r.name, KindContainer, KindApp, KindFile, KindUID)
		note(r.line, l.problem)
	}
	if len(mistakes) == 0 && !p.begun {
		note(1, `the scenario has no steps; begin with one such as "app a1 user=alice"`)
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	return p.scenario, nil
}

// typography undoes what editors and web pages do to typed text.
var typography = strings.NewReplacer("\r\n", "\n", "\r", "\n", "“", `"`, "”", `"`, "\u00a0", " ", "\ufeff", "", "\u200b", "", "−", "-")

// Lines splits a file into lines, whatever its byte-order mark and line ends.
func Lines(content []byte) []string {
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content); err == nil {
		content = decoded
	}
	return strings.Split(typography.Replace(string(content)), "\n")
}

type parser struct {
	line     line // the one that is being read
	scenario *Scenario
	begun    bool // there has been a step
	at       int  // the line being read
	ahead    []reference

	names    map[string]Kind
	settings map[int]Node // of the nodes that have been reconfigured
}

// reference is a name that a later line may declare, as a fault is armed before what it strikes.
type reference struct {
	name string
	line int
}

func (p *parser) parseLine(number int, text string) string {
	p.at = number
	l := split(p, text)
	if comment := strings.TrimSpace(text); strings.HasPrefix(comment, "#") {
		p.scenario.Steps = append(p.scenario.Steps, Step{Line: number, Text: comment, Action: Comment{}})
	}
	if l.problem != "" || l.verb == "" {
		return l.problem
	}
	read, ok := verbs[l.verb]
	if !ok {
		return unknown("step", l.verb, slices.Sorted(maps.Keys(verbs)))
	}
	action := read(l)
	if l.finish(); action != nil {
		p.begun = true
		p.scenario.Steps = append(p.scenario.Steps, Step{Line: number, Text: l.text, Action: action})
	}
	return l.problem
}

// unknown names a bad word and what may have been meant.
func unknown(what, word string, choices []string) string {
	choices = slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return choice == "" })
	if len(choices) == 0 {
		return fmt.Sprintf("unknown %s %q; there is none to choose from here", what, word)
	}
	letters := func(text string) []rune { return slices.Sorted(slices.Values([]rune(text))) }
	distance := func(choice string) int {
		typed := strings.ToLower(word)
		if slices.Equal(letters(typed), letters(choice)) { // swapped letters are one slip, not two
			return 1
		}
		return levenshtein.ComputeDistance(typed, choice)
	}
	best := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	if distance(best) <= max(2, len(word)/3) {
		return fmt.Sprintf("unknown %s %q; did you mean %q?", what, word, best)
	}
	return fmt.Sprintf("unknown %s %q; choose from %s", what, word, strings.Join(choices, ", "))
}

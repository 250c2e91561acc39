// Package shrink makes a failing scenario as short and plain as it can while it still fails.
package shrink

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// Shrink returns lines that still fail, from which no line and no word can be taken.
// A candidate that does not parse simply does not fail.
func Shrink(lines []string, fails func(lines []string) bool) []string {
	s := shrinker{lines: lines, fails: fails}
	for before := ""; before != strings.Join(s.lines, "\n"); {
		before = strings.Join(s.lines, "\n")
		s.cutLines()
		s.simplify()
		s.cutWords()
	}
	return s.lines
}

type shrinker struct {
	lines []string
	fails func([]string) bool
}

func (s *shrinker) try(candidate []string) bool {
	if !s.fails(candidate) {
		return false
	}
	s.lines = candidate
	return true
}

// without leaves out some lines, and those that mention what they declared.
func without(lines []string, cut func(at int) bool) []string {
	var kept, names []string
	for at, line := range lines {
		words := strings.Fields(line)
		if !cut(at) && !slices.ContainsFunc(words, func(word string) bool { return mentions(word, names) }) {
			kept = append(kept, line)
		} else if len(words) > 1 && slices.Contains([]string{"app", "start", "job"}, words[0]) {
			names = append(names, words[1])
		}
	}
	return kept
}

func mentions(word string, names []string) bool {
	return slices.Contains(names, word[strings.IndexByte(word, '=')+1:])
}

// cutLines takes out ever smaller runs, from the end first, since what follows a failure never matters.
func (s *shrinker) cutLines() {
	for size := (len(s.lines) + 1) / 2; size > 0; size /= 2 {
		for end := len(s.lines); end > 0; end = min(end-size, len(s.lines)) {
			s.try(without(s.lines, func(at int) bool { return at >= end-size && at < end }))
		}
	}
}

// simplify moves everything to the first node, and joins waits that have come to stand together.
func (s *shrinker) simplify() {
	text := strings.Join(s.lines, "\n")
	if single := placement.ReplaceAllString(text, ""); single != text {
		s.try(strings.Split(single, "\n"))
	}
	for at := len(s.lines) - 1; at > 0; at-- {
		if first, second := waitOf(s.lines[at-1]), waitOf(s.lines[at]); first > 0 && second > 0 {
			s.try(slices.Replace(slices.Clone(s.lines), at-1, at+1, "wait "+(first+second).String()))
		}
	}
}

var placement = regexp.MustCompile(` (on=n|nodes=)\d+`)

func waitOf(line string) time.Duration {
	text, isWait := strings.CutPrefix(line, "wait ")
	d, err := time.ParseDuration(text)
	if !isWait || err != nil {
		return 0
	}
	return d
}

// cutWords drops options, and the items of lists.
func (s *shrinker) cutWords() {
	for at := range s.lines {
		for i := len(strings.Fields(s.lines[at])) - 1; i > 0; i-- {
			words := strings.Fields(s.lines[at])
			for _, simpler := range simplerThan(words[i]) {
				line := strings.Join(slices.Replace(slices.Clone(words), i, i+1, simpler...), " ")
				if s.try(slices.Replace(slices.Clone(s.lines), at, at+1, line)) {
					break
				}
			}
		}
	}
}

func simplerThan(word string) [][]string {
	choices := [][]string{nil}
	if key, list, _ := strings.Cut(word, "="); strings.Contains(list, ",") {
		items := strings.Split(list, ",")
		for i := range items {
			choices = append(choices, []string{key + "=" + strings.Join(slices.Delete(slices.Clone(items), i, i+1), ",")})
		}
	}
	return choices
}

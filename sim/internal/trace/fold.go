package trace

import (
	"fmt"
	"slices"
	"strings"
)

// row is an entry, or a note that stands for repeats and takes the place of the last of them.
type row struct {
	*entry
	repeats string
}

const (
	// longestCycle allows for a timer, a fault, a failure and a few more.
	longestCycle = 6
	// A single repeat is easier to read than a note about it.
	fewestRepeats = 2
)

// rows folds each subject's repeats, whatever other subjects do in between.
// A line of the scenario ends all folds, so that each line is followed by what it brought about.
func (t *Trace) rows() []row {
	f := folder{threads: map[*subject][]*entry{}, hidden: map[*entry]bool{}, notes: map[*entry]string{}}
	for _, e := range t.entries {
		if e.kind == kindStep || e.kind == kindFault {
			f.threads[e.subject] = append(f.threads[e.subject], e)
		} else {
			f.flush()
		}
	}
	f.flush()

	var rows []row
	for _, e := range t.entries {
		if note := f.notes[e]; note != "" || !f.hidden[e] {
			rows = append(rows, row{entry: e, repeats: note})
		}
	}
	return rows
}

type folder struct {
	threads map[*subject][]*entry
	hidden  map[*entry]bool
	notes   map[*entry]string
}

func (f *folder) flush() {
	for _, thread := range f.threads {
		f.fold(thread)
	}
	clear(f.threads)
}

func (f *folder) fold(thread []*entry) {
	gists := make([]string, len(thread))
	for i, e := range thread {
		gists[i] = e.gist()
	}
	for i := 0; i < len(thread); {
		length, repeats := bestCycle(gists[i:])
		if repeats == 0 {
			i++
			continue
		}
		cycle, folded := thread[i:i+length], thread[i+length:i+length*(repeats+1)]
		for _, e := range folded {
			f.hidden[e] = true
		}
		f.notes[folded[len(folded)-1]] = wordRepeats(cycle, repeats)
		i += len(cycle) + len(folded)
	}
}

// bestCycle finds the opening run of gists whose immediate repeats cover the most.
func bestCycle(gists []string) (length, repeats int) {
	for tried := 1; tried <= longestCycle; tried++ {
		count := 0
		for end := 2 * tried; end <= len(gists) && slices.Equal(gists[:tried], gists[end-tried:end]); end += tried {
			count++
		}
		if count >= fewestRepeats && tried*count > length*repeats {
			length, repeats = tried, count
		}
	}
	return length, repeats
}

// gist is all that text shows of an entry, except times.
func (e *entry) gist() string {
	parts := []string{string(e.kind), e.text}
	for _, p := range e.paths() {
		parts = append(parts, p.name, p.states)
	}
	for _, a := range e.outward() {
		parts = append(parts, a.text)
	}
	return strings.Join(parts, "\n")
}

// wordRepeats names a cycle by its failure, or else by its last entry.
func wordRepeats(cycle []*entry, repeats int) string {
	telling := cycle[len(cycle)-1]
	if i := slices.IndexFunc(cycle, func(e *entry) bool { return e.kind == kindStep && e.failed }); i >= 0 {
		telling = cycle[i]
	}
	text := fmt.Sprintf("%d more times: %s", repeats, telling.text)
	for _, a := range telling.actions {
		if a.failed {
			text += " ⇒ " + a.text
		}
	}
	return text
}

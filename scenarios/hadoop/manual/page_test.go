//go:build manual

package manual

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// block is one that can be pasted. Those without a language show output.
type block struct{ heading, language, text string }

var headingOrBlock = regexp.MustCompile("(?ms)^## ([^\n]*)|^ *```(\\w*)\n(.*?)^ *```")

func blocksOf(page string) (blocks []block) {
	heading := ""
	for _, match := range headingOrBlock.FindAllStringSubmatch(page, -1) {
		if match[1] != "" {
			heading = match[1]
		} else if match[2] != "" && match[2] != "mermaid" {
			blocks = append(blocks, block{heading, match[2], match[3]})
		}
	}
	return blocks
}

// reader works through a page. Its test fails if a block is neither followed nor left for a reason.
type reader struct {
	*worker
	all, unread []block
	// examples has pairs: what the page has as an example, and what takes its place here.
	examples []string
}

func (w *worker) open(t *testing.T, page string) *reader {
	t.Helper()
	r := &reader{worker: w, all: blocksOf(read(t, top+"/docs/"+page+".md"))}
	r.unread = slices.Clone(r.all)
	t.Cleanup(func() {
		if len(r.unread) > 0 && !t.Failed() {
			t.Errorf("nothing follows these blocks of %s: %q", page, r.unread)
		}
	})
	return r
}

func (r *reader) substitute(pairs ...string) { r.examples = append(pairs, r.examples...) }

// next takes a section's next block.
func (r *reader) next(heading string) block {
	r.t.Helper()
	at := slices.IndexFunc(r.unread, func(b block) bool { return b.heading == heading })
	if at < 0 {
		r.t.Fatalf("the page has no further block under %q", heading)
	}
	b := r.unread[at]
	r.unread, b.text = slices.Delete(r.unread, at, at+1), strings.NewReplacer(r.examples...).Replace(b.text)
	return b
}

func (r *reader) has(heading string) bool {
	return slices.ContainsFunc(r.unread, func(b block) bool { return b.heading == heading })
}

// run gives a section's next block to a shell that keeps its variables, and requires some phrases of its output.
func (r *reader) run(heading string, phrases ...string) string {
	r.t.Helper()
	output := r.shell("touch /run/exports; . /run/exports\n" + r.next(heading).text + "export -p > /run/exports")
	wantPhrases(r.t, output, phrases...)
	return output
}

// paste adds a section's next block to a site file.
func (r *reader) paste(heading, file string) {
	r.t.Helper()
	r.configure(file, r.next(heading).text)
}

// save makes a file of a section's next block.
func (r *reader) save(heading, path string) {
	r.t.Helper()
	r.write(path, r.next(heading).text)
}

// follow carries out the rest of a section, whose settings are for yarn-site.xml.
func (r *reader) follow(heading string, phrases ...string) (output string) {
	r.t.Helper()
	for first := true; first || r.has(heading); first = false {
		if at := slices.IndexFunc(r.unread, func(b block) bool { return b.heading == heading }); at >= 0 && r.unread[at].language == "xml" {
			r.paste(heading, "yarn-site.xml")
		} else {
			output += r.run(heading)
		}
	}
	wantPhrases(r.t, output, phrases...)
	return output
}

// again lets a section be followed once more.
func (r *reader) again(heading string) string {
	for _, b := range r.all {
		if b.heading == heading && !slices.Contains(r.unread, b) {
			r.unread = append(r.unread, b)
		}
	}
	return heading
}

// leave passes over the rest of a section.
func (r *reader) leave(heading, reason string) {
	r.t.Helper()
	for r.next(heading); r.has(heading); {
		r.next(heading)
	}
	r.t.Logf("not followed: %q, since %s", heading, reason)
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

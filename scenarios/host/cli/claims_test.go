package cli

import (
	"regexp"
	"slices"
	"strings"
)

// code is a piece of a page that is set as code: a span, or a line of a block.
type code struct {
	text    string
	inBlock bool
	// heading is that of its column, if it is in a table's first.
	heading string
}

var codeSpan = regexp.MustCompile("`([^`]+)`")

// codeOf reads a page of Markdown. Diagrams are not code.
func codeOf(page string) (found []code) {
	for i, part := range regexp.MustCompile("(?m)^ *```").Split(page, -1) {
		if i%2 == 0 {
			found = append(found, spansOf(part)...)
		} else if language, block, _ := strings.Cut(part, "\n"); language != "mermaid" {
			for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", " ")) {
				found = append(found, code{text: strings.TrimSpace(line), inBlock: true})
			}
		}
	}
	return found
}

func spansOf(prose string) (found []code) {
	add := func(text, heading string) {
		for _, match := range codeSpan.FindAllStringSubmatch(text, -1) {
			found = append(found, code{text: strings.Join(strings.Fields(match[1]), " "), heading: heading})
		}
	}
	for paragraph := range strings.SplitSeq(prose, "\n\n") {
		if paragraph = strings.TrimSpace(paragraph); !strings.HasPrefix(paragraph, "|") {
			add(paragraph, "")
			continue
		}
		heading := ""
		for row := range strings.Lines(paragraph) {
			first, rest, _ := strings.Cut(row[1:], " | ")
			add(first, heading)
			add(rest, "")
			if heading == "" {
				heading = strings.TrimSpace(first)
			}
		}
	}
	return found
}

// claims are what one page says there is.
type claims struct {
	// calls have the words after "bobbin". A command or a flag may also be named by itself.
	calls           [][]string
	commands, flags []string
	// A tail looks like a key of no family.
	keys, tails []string
	routes      []string
}

// families begin the keys of Bobbin and of Hadoop.
const families = `(?:bobbin|yarn|hadoop|dfs|fs|ipc|mapreduce|ssl\.server|ssl\.client)\.`

var (
	call     = regexp.MustCompile(`(?:^|[$&|;(] ?|\b(?:sudo|exec|time) (?:\S+=\S+ )*|^(?:[A-Z_]+=\S+ )+|ExecStart=)(?:[\w./]*/)?bobbin ([^|;&#>)]*)`)
	longFlag = regexp.MustCompile(`^--[a-z][\w-]*`)
	wholeKey = regexp.MustCompile(`(?:^|[\s>"'{=,]|-D)(` + families + `[\w.*-]*)`)
	keyTail  = regexp.MustCompile(`^[a-z][\w*-]*(?:\.[\w*-]+)*\.?`)

	route       = regexp.MustCompile(`(?:^|GET |:804[24])(/[\w/\[\].-]*)`)
	ofTheNode   = regexp.MustCompile(`^/(?:ws|node)(?:/|$)`)
	ofAnotherUI = regexp.MustCompile(`^/ws/v\d/(?:cluster|mapreduce|history|timeline)`)
)

// claimsOf takes a dotted word for a key's tail if it is in a table of keys, or begins as one of the NodeManager's does.
func claimsOf(page string, nodeTopics map[string]bool) (c claims) {
	pieces := codeOf(page)
	var othersWords []string
	for _, piece := range pieces {
		calls := call.FindAllStringSubmatch(piece.text, -1)
		for _, match := range calls {
			c.calls = append(c.calls, strings.Fields(match[1]))
		}
		if flag := longFlag.FindString(piece.text); flag != "" && !piece.inBlock {
			c.flags = append(c.flags, flag)
		} else if len(calls) == 0 {
			othersWords = append(othersWords, strings.FieldsFunc(piece.text, func(r rune) bool { return r == ' ' || r == '=' })...)
		}
		if word, _, _ := strings.Cut(piece.text, " "); piece.heading == "Command" && len(calls) == 0 && keyTail.FindString(word) == word {
			c.commands = append(c.commands, word)
		}
		c.addKeys(piece, nodeTopics)
		c.addRoutes(piece, pieces)
	}
	// A flag is another program's if the page shows it so.
	c.flags = slices.DeleteFunc(c.flags, func(flag string) bool { return slices.Contains(othersWords, flag) })
	return c
}

func (c *claims) addKeys(piece code, nodeTopics map[string]bool) {
	whole := wholeKey.FindAllStringSubmatch(piece.text, -1)
	for _, match := range whole {
		c.keys = append(c.keys, match[1])
	}
	name, _, _ := strings.Cut(piece.text, "=")
	if len(whole) > 0 || piece.inBlock || len(name) < 2 || keyTail.FindString(name) != name {
		return
	}
	if topic, _, dotted := strings.Cut(name, "."); strings.HasPrefix(piece.heading, "Key") || dotted && nodeTopics[topic] {
		c.tails = append(c.tails, name)
	}
}

// addRoutes tells a route from a file's path by its beginning, its port, or the others of its table.
func (c *claims) addRoutes(piece code, all []code) {
	listed := piece.heading != "" && slices.ContainsFunc(all, func(other code) bool {
		return other.heading == piece.heading && ofTheNode.MatchString(other.text)
	})
	for _, match := range route.FindAllStringSubmatch(piece.text, -1) {
		if path := match[1]; (listed || match[0] != path || ofTheNode.MatchString(path)) && !ofAnotherUI.MatchString(path) {
			required, _, _ := strings.Cut(path, "[")
			c.routes = append(c.routes, required, strings.NewReplacer("[", "", "]", "").Replace(path))
		}
	}
}

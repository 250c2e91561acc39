package script

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// line is one statement: a verb, plain words, and options written key=value.
// Its readers note the first problem and go on with a default, so a verb reads as a plain list.
type line struct {
	*parser
	text    string
	tokens  []string
	verb    string
	words   []string // not read yet
	options []Fact   // likewise
	known   []string // the options and flags that the verb has asked for
	missing []string // required options that are not there
	problem string
}

func split(p *parser, text string) *line {
	l := &p.line
	*l = line{parser: p, tokens: l.tokens, words: l.words[:0], options: l.options[:0], known: l.known[:0]}
	tokens, rest := l.scan(text)
	l.tokens = tokens
	l.text = strings.TrimSpace(text[:len(text)-len(rest)])
	for i := 0; i < len(tokens); i++ {
		switch {
		case i == 0:
			l.verb = strings.ToLower(tokens[0])
		case tokens[i] == "=":
			l.complain(`an option is written key=value, but this "=" has no key`)
		case i+1 == len(tokens) || tokens[i+1] != "=":
			l.words = append(l.words, tokens[i])
		case i+2 == len(tokens) || i+3 < len(tokens) && tokens[i+3] == "=":
			l.complain("%s= needs a value", tokens[i])
			i++
		default:
			l.addOption(strings.ToLower(tokens[i]), strings.Trim(tokens[i+2], `"`))
			i += 2
		}
	}
	return l
}

// scan returns the words, quoted texts and equals signs, and the comment after them.
func (l *line) scan(text string) (tokens []string, comment string) {
	tokens = l.tokens[:0]
	for {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		end := 1
		switch {
		case text == "" || text[0] == '#':
			return tokens, text
		case text[0] == '"':
			if end = strings.IndexByte(text[1:], '"') + 2; end == 1 {
				l.complain("the quotation mark is never closed")
				return tokens, ""
			}
		case text[0] != '=':
			end = wordLength(text)
		}
		if last := len(tokens) - 1; last >= 0 && strings.HasSuffix(tokens[last], ",") { // a list with spaces in it
			tokens[last] += text[:end]
		} else {
			tokens = append(tokens, text[:end])
		}
		text = text[end:]
	}
}

func wordLength(text string) int {
	for at, r := range text {
		if r == '=' || r == '#' || (r <= ' ' || r > '~') && unicode.IsSpace(r) {
			return at
		}
	}
	return len(text)
}

func (l *line) addOption(key, value string) {
	if slices.ContainsFunc(l.options, func(o Fact) bool { return o.Key == key }) {
		l.complain("%s= is given twice", key)
	}
	l.options = append(l.options, Fact{Key: key, Value: value})
}

func (l *line) complain(format string, args ...any) {
	if l.problem == "" {
		l.problem = fmt.Sprintf(format, args...)
	}
}

// word takes the next plain word.
func (l *line) word(what string) string {
	if len(l.words) == 0 {
		l.complain("%q needs %s", l.verb, what)
		return ""
	}
	word := l.words[0]
	l.words = slices.Delete(l.words, 0, 1)
	return word
}

// option takes an option's value, if the line has it.
func (l *line) option(key string) (string, bool) {
	if len(l.options)+len(l.words) == 0 { // so nothing can be unknown either
		return "", false
	}
	l.known = append(l.known, key)
	at := slices.IndexFunc(l.options, func(o Fact) bool { return o.Key == key })
	if at < 0 {
		return "", false
	}
	value := l.options[at].Value
	l.options = slices.Delete(l.options, at, at+1)
	return value, true
}

// required takes an option that the verb cannot do without.
func (l *line) required(key string) string {
	value, ok := l.option(key)
	if !ok {
		l.missing = append(l.missing, key)
	}
	return value
}

// flag takes a switch, which may stand alone or be given a value.
func (l *line) flag(key string, otherwise bool) bool {
	if at := slices.IndexFunc(l.words, func(word string) bool { return strings.EqualFold(word, key) }); at >= 0 {
		l.words = slices.Delete(l.words, at, at+1)
		return true
	}
	value, ok := l.option(key)
	if !ok {
		return otherwise
	}
	return l.choose("value for "+key, value, []string{"on", "off", "yes", "no", "true", "false"})%2 == 0
}

// choose returns the word's place among the choices.
func (l *line) choose(what, word string, choices []string) int {
	at := slices.IndexFunc(choices, func(choice string) bool { return choice != "" && strings.EqualFold(choice, word) })
	if at < 0 {
		l.complain("%s", unknown(what, word, choices))
	}
	return max(at, 0)
}

// finish complains of what the verb did not read. A misspelt option comes first, since it may be the missing one.
func (l *line) finish() {
	for _, option := range l.options {
		l.complain("%s", unknown("option", option.Key, l.known))
	}
	for _, word := range l.words {
		if slices.Contains(l.known, strings.ToLower(word)) {
			l.complain("%s needs a value: write %s=...", word, word)
		}
		l.complain("%s", unknown("word", word, l.known))
	}
	for _, key := range l.missing {
		l.complain("%q needs %s=...", l.verb, key)
	}
}

package kerberos

import (
	"fmt"
	"regexp"
	"strings"
)

// replace substitutes as Java's Matcher does.
func replace(text string, from *regexp.Regexp, to string, everywhere bool) (string, error) {
	matches := from.FindAllStringSubmatchIndex(text, -1)
	if len(matches) == 0 {
		return text, nil
	}
	template, err := goTemplate(to, from.NumSubexp())
	if err != nil {
		return "", err
	}
	if !everywhere {
		matches = matches[:1]
	}
	var result []byte
	end := 0
	for _, match := range matches {
		result, end = from.ExpandString(append(result, text[end:match[0]]...), template, text, match), match[1]
		// Java also finds the empty match that follows another, as in s/.*/x/g.
		if everywhere && match[1] > match[0] && matchesEmptyAt(from, text, end) {
			result = from.ExpandString(result, template, "", make([]int, len(match)))
		}
	}
	return string(result) + text[end:], nil
}

// matchesEmptyAt reports whether the match that starts at an offset, past the first character, is empty.
func matchesEmptyAt(from *regexp.Regexp, text string, offset int) bool {
	before := text[:offset]
	match := regexp.MustCompile("^" + regexp.QuoteMeta(before) + "(?:" + from.String() + ")").FindStringIndex(text)
	return match != nil && match[1] == offset
}

// goTemplate rewrites Java's $1 and backslashes. A group's number takes as many digits as still name a group.
func goTemplate(to string, groups int) (string, error) {
	isDigit := func(i int) bool { return i < len(to) && to[i] >= '0' && to[i] <= '9' }
	var template strings.Builder
	for i := 0; i < len(to); i++ {
		switch {
		case to[i] == '\\' && i+1 < len(to):
			i++
			template.WriteString(strings.ReplaceAll(to[i:i+1], "$", "$$"))
		case to[i] == '$' && isDigit(i+1) && int(to[i+1]-'0') <= groups:
			group := 0
			for first := true; isDigit(i+1) && (first || group*10+int(to[i+1]-'0') <= groups); first = false {
				i++
				group = group*10 + int(to[i]-'0')
			}
			fmt.Fprintf(&template, "${%d}", group)
		case to[i] == '$' && strings.HasPrefix(to[i:], "${"):
			template.WriteByte('$')
		case to[i] == '$' || to[i] == '\\':
			return "", fmt.Errorf("the replacement %q names a group that does not exist, or ends in a backslash", to)
		default:
			template.WriteByte(to[i])
		}
	}
	return template.String(), nil
}

package mask

import "strings"

const (
	quotes = `"'`
	spaces = " \t\r\n"
)

// hideNamed hides the values in name=value, "name": "value", --name value, Bearer value and scheme://user:value@host,
// and tells of each. It reads the text once.
func hideNamed(text string, found func(value string)) string {
	var masked strings.Builder
	copied := 0
	for at := 0; at < len(text); {
		end := nameEnd(text, at)
		if end == at {
			at++
			continue
		}
		from, to := valueAfter(text, at, end)
		if from < to {
			found(text[from:to])
			masked.WriteString(text[copied:from])
			masked.WriteString(Sign)
			copied = to
		}
		at = max(end, to)
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

func nameEnd(text string, at int) int {
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '_', c == '.', c == '-':
		default:
			return at
		}
	}
	return at
}

// valueAfter returns where the secret lies that follows a name, or nowhere.
func valueAfter(text string, start, end int) (from, to int) {
	name, rest := text[start:end], text[end:]
	unquoted := strings.TrimLeft(rest, quotes+`\`)
	var value string
	switch {
	case strings.HasPrefix(rest, "://"):
		return passwordAt(text, end+len("://"))
	case strings.HasPrefix(rest, " ") && (name == "Bearer" || name == "Basic" && strings.HasSuffix(text[:start], "uthorization: ")):
		value = rest[1:]
	case strings.HasPrefix(rest, "=") && IsSecret(name):
		if start > 0 && strings.IndexByte(quotes, text[start-1]) >= 0 { // the quotes are around both, so the value may have spaces
			return end + 1, until(text, end+1, text[start-1:start]+"\n")
		}
		value = rest[1:]
	case len(unquoted) < len(rest) && strings.HasPrefix(unquoted, ":") && IsSecret(name):
		value = strings.TrimLeft(unquoted[1:], " ")
	case strings.HasPrefix(unquoted, " ") && isSecretOption(name):
		if value = strings.TrimLeft(unquoted, " "); strings.HasPrefix(value, "-") {
			return 0, 0
		}
	default:
		return 0, 0
	}
	return valueAt(text, len(text)-len(value))
}

// valueAt takes a word, or what is between quotes. Those may have a backslash, since a command passes through bash twice.
func valueAt(text string, from int) (_, to int) {
	bare := strings.TrimPrefix(text[from:], `\`)
	if bare == "" || strings.IndexByte(quotes, bare[0]) < 0 {
		return from, until(text, from, spaces+quotes)
	}
	quote := text[from : len(text)-len(bare)+1]
	from += len(quote)
	for to = from; to < len(text) && text[to] != '\n' && !strings.HasPrefix(text[to:], quote); to++ {
		if text[to] == '\\' && quote == `"` {
			to++
		}
	}
	return from, min(to, len(text))
}

// passwordAt looks at a URL's authority.
func passwordAt(text string, at int) (from, to int) {
	authority := text[at:until(text, at, spaces+quotes+"/")]
	colon, sign := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || sign < colon {
		return 0, 0
	}
	return at + colon + 1, at + sign
}

func until(text string, from int, stops string) int {
	if length := strings.IndexAny(text[from:], stops); length >= 0 {
		return from + length
	}
	return len(text)
}

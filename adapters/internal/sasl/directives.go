package sasl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxDigestMessage = 4096
	spaces           = " \t\r\n"

	defaultMaxBuf = 65536
	// minMaxBuf leaves room for a message beside what a layer adds to it.
	minMaxBuf = 256
)

// directives is a DIGEST-MD5 message: values by lower-case name.
type directives map[string]string

// parseDirectives reads a list such as `a=1,b="x,y"`. Its errors quote nothing,
// because the message holds a token's identifier and a proof of its password.
func parseDirectives(message []byte) (directives, error) {
	if len(message) > maxDigestMessage {
		return nil, fmt.Errorf("digest message of %d bytes exceeds the limit of %d", len(message), maxDigestMessage)
	}
	parsed := directives{}
	for rest := string(message); ; {
		if rest = strings.TrimLeft(rest, spaces+","); rest == "" {
			return parsed, nil
		}
		name, after, found := strings.Cut(rest, "=")
		name = strings.ToLower(strings.TrimRight(name, spaces))
		if !found || name == "" || strings.ContainsAny(name, spaces+`,"`) {
			return nil, errors.New("digest message has a directive that is not name=value")
		}
		if _, repeated := parsed[name]; repeated {
			return nil, errors.New("digest message repeats a directive")
		}
		var err error
		if parsed[name], rest, err = cutValue(strings.TrimLeft(after, spaces)); err != nil {
			return nil, err
		}
	}
}

func cutValue(text string) (value, rest string, err error) {
	if !strings.HasPrefix(text, `"`) {
		value, rest, _ = strings.Cut(text, ",")
		return strings.TrimRight(value, spaces), rest, nil
	}
	var unquoted []byte
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			if rest = strings.TrimLeft(text[i+1:], spaces); rest != "" && rest[0] != ',' {
				return "", "", errors.New("digest message has text after a closing quote")
			}
			return string(unquoted), rest, nil
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unquoted = append(unquoted, text[i])
	}
	return "", "", errors.New("digest message has an unclosed quote")
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(value string) string { return `"` + escaper.Replace(value) + `"` }

// lists reports whether the directive, a comma-separated list, has the item.
func (d directives) lists(name, item string) bool {
	return slices.ContainsFunc(strings.Split(d[name], ","), func(candidate string) bool { return strings.Trim(candidate, spaces) == item })
}

// maxBuf returns the length of the longest wrapped message that the sender accepts.
func (d directives) maxBuf() (int, error) {
	text, given := d["maxbuf"]
	if !given {
		return defaultMaxBuf, nil
	}
	size, err := strconv.Atoi(text)
	if err != nil || size < minMaxBuf {
		return 0, fmt.Errorf("digest message has a maxbuf that is not a number of at least %d", minMaxBuf)
	}
	return size, nil
}

package tags

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"
)

// value is a piece of JSON that knows its place.
type value struct {
	offset int
	// token is a scalar, or the delimiter that opens an array or an object.
	token json.Token
	// items are an array's, or an object's keys and values in turn.
	items []value
}

func (t text) value() (value, error) {
	strict := t.strict()
	if len(bytes.TrimSpace(strict)) == 0 {
		return value{}, errors.New(t.at(0, "the file is empty; it needs at least %q", defaultKey))
	}
	if valid := bytes.ToValidUTF8(strict, []byte{0}); !bytes.Equal(valid, strict) {
		return value{}, errors.New(t.at(bytes.IndexByte(valid, 0), "this is not UTF-8; save the file as that"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(strict, new(json.RawMessage))); ok {
		return value{}, t.explain(strict, syntax)
	}
	decoder := json.NewDecoder(bytes.NewReader(strict))
	decoder.UseNumber()
	return readValue(decoder, strict), nil
}

func (t text) explain(strict []byte, syntax *json.SyntaxError) error {
	offset, message := int(syntax.Offset)-1, syntax.Error()
	found, _ := utf8.DecodeRune(strict[max(offset, 0):])
	switch {
	case strings.Contains(message, "unexpected end"):
		return errors.New(t.at(len(bytes.TrimRight(strict, " ")), "the file ends early; a bracket or a quotation mark is not closed"))
	case (found == '{' || found == '"') && (strings.HasSuffix(message, "after array element") || strings.HasSuffix(message, "key:value pair")):
		return errors.New(t.at(offset, "a comma is missing before this %q", found))
	case found == ' ' && strings.HasSuffix(message, "string literal"), found == '\n':
		return errors.New(t.at(offset, "a quotation mark is not closed on this line"))
	case strings.ContainsRune("'“”„‘’", found):
		return errors.New(t.at(offset, `found %q, but names and tags need plain double quotes, as in "alice"`, found))
	case found == 'x' || found == 'X':
		return errors.New(t.at(offset-1, `a tag needs double quotes, as in "0x10000001"`))
	case found >= utf8.RuneSelf:
		return errors.New(t.at(offset, "invalid character %q", found))
	default:
		return errors.New(t.at(offset, "%s", message))
	}
}

// readValue relies on the JSON being valid, which also bounds its depth.
func readValue(decoder *json.Decoder, strict []byte) value {
	rest := strict[decoder.InputOffset():]
	v := value{offset: len(strict) - len(bytes.TrimLeft(rest, " ,:"))}
	v.token, _ = decoder.Token()
	if _, opens := v.token.(json.Delim); opens {
		for decoder.More() {
			v.items = append(v.items, readValue(decoder, strict))
		}
		_, _ = decoder.Token()
	}
	return v
}

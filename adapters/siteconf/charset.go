package siteconf

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// signatures are first bytes that settle the encoding. They beat the declaration, which editors
// leave as it was when they save in another encoding.
var signatures = []struct {
	prefix   string
	encoding encoding.Encoding
}{
	{"\xef\xbb\xbf", encoding.Nop},
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	{"<\x00", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\x00<", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

var (
	declaredEncoding = regexp.MustCompile(`^<\?xml\s[^>]*encoding\s*=\s*["']([^"']*)["']`)
	lineEnds         = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// transcode returns a file's content with "\n" for line ends and no byte-order mark. It is UTF-8 if the file was sound.
func transcode(file string, content []byte) (string, encoding.Encoding, error) {
	charset, err := detectEncoding(file, content)
	if err != nil {
		return "", nil, err
	}
	decoded, err := charset.NewDecoder().Bytes(content)
	if err != nil {
		return "", nil, positionAfter(file, "").errorf("%w", err)
	}
	return lineEnds.Replace(strings.TrimPrefix(string(decoded), "\ufeff")), charset, nil
}

// decodeText is transcode for a file that must be sound.
func decodeText(file string, content []byte) (string, error) {
	text, charset, err := transcode(file, content)
	if err != nil {
		return "", err
	}
	// This finds both invalid UTF-8 and the mark that a decoder leaves for a byte it does not know.
	if bad := strings.IndexRune(text, utf8.RuneError); bad >= 0 && !isValidUTF8(charset, text) {
		return "", positionAfter(file, text[:bad]).errorf(
			`a byte is not valid in the file's encoding; save it as UTF-8, or name the right one in <?xml version="1.0" encoding="..."?>`)
	}
	return text, nil
}

// isValidUTF8 reports whether the file was sound UTF-8, in which U+FFFD is just a character.
func isValidUTF8(charset encoding.Encoding, text string) bool {
	return charset == encoding.Nop && utf8.ValidString(text)
}

func detectEncoding(file string, content []byte) (encoding.Encoding, error) {
	for _, signature := range signatures {
		if bytes.HasPrefix(content, []byte(signature.prefix)) {
			return signature.encoding, nil
		}
	}
	declared := declaredEncoding.FindSubmatch(content)
	// A declaration that reads as ASCII is not in UTF-16 or UTF-32, whatever it claims.
	if declared == nil || bytes.HasPrefix(bytes.ToLower(declared[1]), []byte("utf")) {
		return encoding.Nop, nil
	}
	name := string(declared[1])
	if charset, err := ianaindex.IANA.Encoding(name); err == nil && charset != nil {
		return charset, nil
	}
	if charset, err := htmlindex.Get(name); err == nil { // aliases such as cp1252
		return charset, nil
	}
	return nil, positionAfter(file, "").errorf("unknown encoding %q", name)
}

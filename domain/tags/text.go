package tags

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// text is a mapping file in UTF-8, with line feeds.
type text struct {
	file    string
	content []byte
}

func decode(file string, content []byte) text {
	var order binary.ByteOrder
	switch {
	case len(content) < 2:
	case content[0] == 0xff && content[1] == 0xfe, content[0] != 0 && content[1] == 0:
		order = binary.LittleEndian
	case content[0] == 0xfe && content[1] == 0xff, content[0] == 0 && content[1] != 0:
		order = binary.BigEndian
	}
	if order != nil {
		units := make([]uint16, len(content)/2)
		for i := range units {
			units[i] = order.Uint16(content[2*i:])
		}
		content = []byte(string(utf16.Decode(units)))
	}
	content = bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	return text{file: file, content: bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))}
}

func (t text) line(offset int) int { return bytes.Count(t.content[:offset], []byte("\n")) + 1 }

// at words a remark about a place, with its line and column.
func (t text) at(offset int, format string, args ...any) string {
	offset = min(max(offset, 0), len(t.content))
	column := utf8.RuneCount(t.content[bytes.LastIndexByte(t.content[:offset], '\n')+1:offset]) + 1
	return fmt.Sprintf("%s:%d:%d: %s", t.file, t.line(offset), column, fmt.Sprintf(format, args...))
}

// strict returns the text as plain JSON of the same length, with blanks for comments, trailing commas and unusual spaces.
func (t text) strict() []byte {
	out := bytes.Clone(t.content)
	blank := func(from, length int) { copy(out[from:], bytes.Repeat([]byte(" "), length)) }
	last := -1 // the last byte that counts
	var length int
	for i := 0; i < len(out); i += length {
		if length = ignorable(out[i:]); length > 0 {
			blank(i, length)
			continue
		}
		if length = 1; out[i] == '"' {
			length = quoted(out[i:])
		} else if (out[i] == '}' || out[i] == ']') && last >= 0 && out[last] == ',' {
			blank(last, 1)
		}
		last = i + length - 1
	}
	return out
}

// ignorable returns the length of the space or comment that rest begins with. A comment that never ends is none.
func ignorable(rest []byte) int {
	switch r, size := utf8.DecodeRune(rest); {
	case unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b':
		return size
	case r == '#' || bytes.HasPrefix(rest, []byte("//")):
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		return len(line)
	case bytes.HasPrefix(rest, []byte("/*")):
		if end := bytes.Index(rest[2:], []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}

// quoted returns the length of the string that rest begins with.
func quoted(rest []byte) int {
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return len(rest)
}

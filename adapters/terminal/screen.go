package terminal

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"bobbin/domain/inert"
)

const (
	escape = 0x1b
	// A sequence that has not ended by then is taken for text.
	longestSequence = 4096
)

// Screen lets a stranger's program draw on a terminal, as an editor must, and do nothing else there. It drops all that
// would set the title or the clipboard, change a key or the window, or make the terminal answer as if someone had typed.
type Screen struct {
	To io.Writer

	pending   []byte
	drawn     bool
	alternate bool
}

// editorModes are those of the cursor, its keys, wrapping, the second screen and pasting.
const editorModes = `(?:1|7|12|25|47|104[789]|2004)`

var (
	// drawing has colours, moves of the cursor, erasing but for the lines that have scrolled away, the line-drawing characters, and the modes of editors.
	drawing = lazily(`^\x1b(?:[78DEM=>]|[()][0B]|\[(?:[0-9;:]{0,80}m|[0-9;]{0,12}[@A-IKLMPSXZ` + "`" + `abdefr]|[0-9]{0,4}T|[012]?J|[su]|4[hl]|` +
		`\?` + editorModes + `(?:;` + editorModes + `){0,8}[hl]))$`)
	switchesScreen = lazily(`[?;](?:47|104[79])[;hl]`)
)

// lazily spares every other command of the binary the memory.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// plainControls are bell, backspace, tab, the ends of a line, and the shifts to and from the line-drawing characters.
const plainControls = "\a\b\t\n\v\f\r\x0e\x0f"

func (s *Screen) Write(data []byte) (int, error) {
	var shown []byte
	rest := slices.Concat(s.pending, data)
	for len(rest) > 0 {
		length := tokenLength(rest)
		if length == 0 {
			break
		}
		shown, rest = append(shown, s.filter(rest[:length])...), rest[length:]
	}
	s.pending = rest
	if _, err := s.To.Write(shown); err != nil {
		return 0, err
	}
	return len(data), nil
}

// tokenLength measures a character or a sequence. It returns zero if that may go on.
func tokenLength(text []byte) int {
	if text[0] != escape {
		if !utf8.FullRune(text) {
			return 0
		}
		_, size := utf8.DecodeRune(text)
		return size
	}
	for at := 1; at < min(len(text), longestSequence); at++ {
		switch kind, c := text[1], text[at]; {
		case strings.IndexByte("]PX^_k", kind) >= 0: // these begin a string, which a bell or the next sequence ends
			switch c {
			case '\a':
				return at + 1
			case escape:
				return at
			}
		case c < ' ' || c > '~':
			return at
		case kind == '[' && at > 1 && c >= '@', kind != '[' && c >= '0':
			return at + 1
		}
	}
	if len(text) >= longestSequence {
		return 1
	}
	return 0
}

func (s *Screen) filter(token []byte) []byte {
	switch c := token[0]; {
	case c == escape && drawing().Match(token):
		s.drawn = true
		if switchesScreen().Match(token) {
			s.alternate = token[len(token)-1] == 'h'
		}
		return token
	case strings.IndexByte(plainControls, c) >= 0:
		s.drawn = s.drawn || c == 0x0e
		return token
	case c < ' ':
		return nil
	case c < 0x7f:
		return token
	default:
		return []byte(inert.Text(string(token)))
	}
}

// Close undoes whatever modes the program has left on.
func (s *Screen) Close() error {
	const plain = "\x1b[m\x1b(B\x0f\x1b>\x1b[4l\x1b[?1l\x1b[?2004l\x1b[?7h\x1b[?25h\x1b7\x1b[r\x1b8"
	reset := ""
	if s.alternate {
		reset = "\x1b[?1049l"
	}
	if s.drawn {
		reset += plain
	}
	_, err := io.WriteString(s.To, reset)
	return err
}

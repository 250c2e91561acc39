package terminal

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
)

// onScreen writes a text in pieces of a size, and leaves the screen open.
func onScreen(text string, size int) (*Screen, *strings.Builder) {
	var shown strings.Builder
	s := &Screen{To: &shown}
	for ; text != ""; text = text[min(size, len(text)):] {
		_, _ = s.Write([]byte(text[:min(size, len(text))])) // a builder does not fail
	}
	return s, &shown
}

func TestAProgramDrawsAndDoesNothingElse(t *testing.T) {
	const editor = "\x1b[?1049h\x1b[?1h\x1b=\x1b[1;24r\x1b[H\x1b[2J\x1b[38;5;130m€\x1b(0q\x1b(B\x1b[K\r\n\x1b[?12;25h\b\x1b[?1049l"
	for text, want := range map[string]string{
		editor:                                  editor,
		"a\x1b]52;c;cm0gLXJm\ab":                "ab",
		"a\x1b]0;title\x1b\\\x1b[21tb":          "ab",
		"a\x1bP$qm\x1b\\b\x1b_Gf=1\x1b\\":       "ab",
		"\x1b[6n\x1b[c\x1b[>c\x1bZ\x05\x1b[?1u": "",
		"\x1b[3J\x1bc\x1b[5i\x1b[?1000h":        "",
		"\x1b[?25;1004h\x1b[?171h":              "",
		"\x1b\x1b[0n[6n\x1b[1\n":                "[6n\n",
		"\u009b6n\u202e\x9b":                    `\u009b6n\u202e\x9b`,
	} {
		for _, size := range []int{1, 2, 100} {
			if _, shown := onScreen(text, size); shown.String() != want {
				t.Errorf("in pieces of %d, %q is shown as %q", size, text, shown)
			}
		}
	}
}

func TestModesThatAProgramLeavesOnAreUndone(t *testing.T) {
	s, shown := onScreen("\x1b[?1049h\x1b[8m", 100)
	if err := s.Close(); err != nil || !strings.Contains(shown.String(), "\x1b[8m\x1b[?1049l\x1b[m") {
		t.Errorf("it shows %q: %v", shown, err)
	}
	s, shown = onScreen("plain", 100)
	if err := s.Close(); err != nil || shown.String() != "plain" {
		t.Errorf("it shows %q: %v", shown, err)
	}
}

func FuzzScreen(f *testing.F) {
	f.Add("\x1b[1m\x1b]0;x\a\x1b[", uint8(1))
	harmless := regexp.MustCompile(`\x1b(\[\??[0-9;:]*[@A-MPSTXZ` + "`" + `abdefhlmrsu]|[()][0B]|[78DEM=>])|[\a-\x0f]`)
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		s, shown := onScreen(text, int(size)+1)
		if rest := harmless.ReplaceAllString(shown.String(), ""); strings.ContainsFunc(rest, unicode.IsControl) || len(s.pending) >= longestSequence {
			t.Errorf("it shows %q, and holds %d bytes back", shown, len(s.pending))
		}
	})
}

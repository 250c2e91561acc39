package tags

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

const plain = `{
  "users": [{"name": "alice,josé", "network-tag-id": "0x10000001"}],
  "groups": [
    {"name": "ingest", "network-tag-id": "0x20000001"},
    {"name": "Domain Users", "network-tag-id": "0x2000000a"}
  ],
  "default-network-tag-id": "0x99999999"
}`

var mapping = Mapping{
	Users:   []Rule{{"alice", 0x10000001, 2}, {"josé", 0x10000001, 2}},
	Groups:  []Rule{{"ingest", 0x20000001, 4}, {"Domain Users", 0x2000000a, 5}},
	Default: Rule{"", 0x99999999, 7},
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var content []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		content = order.AppendUint16(content, unit)
	}
	return string(content)
}

func TestAFileIsReadAsPeopleTypeIt(t *testing.T) {
	change := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	for name, content := range map[string]string{
		"plain":              plain,
		"a byte-order mark":  "\ufeff" + plain,
		"UTF-16":             inUTF16(binary.LittleEndian, "\ufeff"+plain),
		"UTF-16, big-endian": inUTF16(binary.BigEndian, plain),
		"CRLF":               change("\n", " // x\r\n"),
		"CR":                 change("\n", " # \"x\r"),
		"block comments":     change(": ", ": /* \"a, ] \xe9 **/"),
		"trailing commas":    change(`"}`, `",}`, "\n  ]", ", // last\n  ]", "\n}", ",\n}"),
		"spaces":             change("alice,", " alice\u00a0, ,", `"0x`, `" 0x`, "  ", "\t\u00a0"),
		"letter case":        change("0x2000000a", "0X2000000A", "name", "Name"),
		"remarks":            change(`{"name"`, `{"_comment": "a // b", "description": [], "name"`),
	} {
		got, _, err := Parse("f", []byte(content))
		if diff := cmp.Diff(mapping, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAMistakeHasItsLineAndColumn(t *testing.T) {
	for _, c := range []struct{ right, wrong, want string }{
		{"\"},\n", "\"}\n", `f:5:5: a comma is missing before this '{'`},
		{`"ingest",`, `"ingest"`, `f:4:23: a comma is missing before this '"'`},
		{`josé", "network-tag-id": "0x10000001"`, `josé", "network-tag-id": 0x10000001`, `f:2:54: a tag needs double quotes`},
		{`"0x99999999"`, `99`, `f:7:29: expected a tag in double quotes`},
		{`"0x99999999"`, `"10000001"`, `f:7:29: "10000001" is not a tag`},
		{`"0x99999999"`, `"0x199999999"`, `f:7:29: "0x199999999" is not a tag`},
		{`"0x99999999"`, `"0x0"`, `f:7:29: the tag cannot be zero`},
		{`"0x99999999"`, `"0x99999999`, `f:7:40: a quotation mark is not closed`},
		{`"groups"`, `"group"`, `f:3:3: unknown key "group"`},
		{`"groups"`, `"users"`, `f:3:3: "users" is given twice, first on line 2`},
		{`"default-`, `"_default-`, `f:1:1: this object lacks "default-network-tag-id"`},
		{`"ingest"`, `“ingest”`, `f:4:14: found '“'`},
		{`"ingest"`, `"CORP\ningest"`, `f:4:14: the name "CORP\ningest" has a control character`},
		{`"ingest"`, `" "`, `f:4:14: expected a name`},
		{`[{"name": "alice,josé", "network-tag-id": "0x10000001"}]`, `{}`, `f:2:12: expected a list`},
		{"é", "\xe9", `f:2:32: this is not UTF-8`},
		{"\n}", "\n", `f:7:41: the file ends early`},
		{"\n}", "\n} /* x", `f:8:3: invalid character '/'`},
		{plain, "// nothing", `f:1:1: the file is empty`},
	} {
		_, _, err := Parse("f", []byte(strings.Replace(plain, c.right, c.wrong, 1)))
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("with %q: %v, want %s", c.wrong, err, c.want)
		}
	}
}

func TestWhatHadoopReadsOtherwiseGetsAWarning(t *testing.T) {
	got, warnings, err := Parse("f", []byte(strings.Replace(plain, "Domain Users", "staff,ingest", 1)))
	want := []string{
		`f:5:48: Hadoop's NodeManager would refuse "0x2000000a", since it takes only 0x and eight decimal digits`,
		`f:5:14: these are 2 groups; Hadoop's NodeManager would take them for one`,
		`f:5:5: the group "ingest" has the tag 0x20000001 from line 4, so this one is ignored`,
	}
	if diff := cmp.Diff(want, warnings); err != nil || diff != "" || len(got.Groups) != 2 {
		t.Errorf("%v, %v\n%s", got, err, diff)
	}
}

func TestASeparateAccentGetsAWarning(t *testing.T) {
	_, warnings, err := Parse("f", []byte(strings.Replace(plain, "é", "e\u0301", 1)))
	if err != nil || !strings.HasPrefix(warnings[0], `f:2:22: the name "jose\u0301" has a separate accent`) {
		t.Errorf("%v, %q", err, warnings)
	}
}

func TestTheUserComesFirstThenTheFilesFirstGroup(t *testing.T) {
	for _, c := range []struct {
		user   string
		groups []string
		want   string
	}{
		{"alice", []string{"ingest"}, `0x10000001 by the user "alice" (line 2)`},
		{"bob", []string{"Domain Users", "ingest"}, `0x20000001 by the group "ingest" (line 4)`},
		{"ingest", []string{"alice"}, `0x99999999 by default (line 7)`},
	} {
		if got := mapping.Choose(c.user, c.groups).String(); got != c.want || mapping.NeedsGroups(c.user) == (c.user == "alice") {
			t.Errorf("%s gets %s, want %s", c.user, got, c.want)
		}
	}
	if got := mapping.Tags(); !slices.Equal(got, []Tag{0x10000001, 0x20000001, 0x2000000a, 0x99999999}) {
		t.Errorf("the tags are %v", got)
	}
}

func TestADamagedFileIsRefusedOrHasADefault(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(plain)).Draw(t, "from")
		to := rapid.IntRange(from, len(plain)).Draw(t, "to")
		content := plain[:from] + rapid.StringOf(rapid.RuneFrom([]rune("{}[]\",:\\/*#\x00\n x1"))).Draw(t, "text") + plain[to:]
		got, _, err := Parse("f", []byte(content))
		if err == nil && slices.Contains(got.Tags(), 0) || err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("%q gives %v and %v", content, got, err)
		}
	})
}

package javaser

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

var sample = &Object{
	Class: &Class{Name: "a.B", Version: 7, Fields: []Field{{"n", "J"}, {"items", "Ljava/util/List;"}}},
	Fields: map[string]any{
		"n": int64(-2), "items": List("é\x00😀", Map(Enum{"a.E", "ONE"}, nil), Enum{"a.E", "TWO"}, List()),
	},
}

// Java itself reads what is written here, and writes what is read, in scenarios/hadoop.
func TestAnObjectComesBack(t *testing.T) {
	value, rest, err := Unmarshal(append(Marshal(sample), "after"...))
	if err != nil || string(rest) != "after" {
		t.Fatal(err, rest)
	}
	items := Items(Get[*Object](value, "items"))
	if got, want := []any{Get[int64](value, "n"), items[0], Items(items[1]), items[2]},
		[]any{int64(-2), "é\x00😀", []any{Enum{"a.E", "ONE"}, nil}, Enum{"a.E", "TWO"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAStreamIsBounded(t *testing.T) {
	nested := List()
	for range deepest {
		nested = List(nested)
	}
	whole := Marshal(sample)
	for phrase, stream := range map[string][]byte{
		"nested": Marshal(nested), "values": Marshal(List(make([]any, mostValues)...)), "EOF": whole[:len(whole)-1],
		"begin": bytes.Repeat([]byte("x"), 9), "refers to nothing": []byte("\xac\xed\x00\x05\x71\x00\x7e\x00\x00"),
	} {
		if _, _, err := Unmarshal(stream); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(Marshal(sample))
	f.Fuzz(func(t *testing.T, stream []byte) {
		if _, rest, err := Unmarshal(stream); err == nil && len(rest) >= len(stream) {
			t.Error("a value has taken no bytes")
		}
	})
}

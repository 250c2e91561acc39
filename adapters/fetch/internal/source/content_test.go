package source_test

import (
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"bobbin/adapters/fetch/internal/source"
)

// shortNode has the status of one file and the bytes of a shorter one.
type shortNode struct {
	source.Node
	info fs.FileInfo
	data io.Reader
}

func (n shortNode) Info() fs.FileInfo          { return n.info }
func (n shortNode) Read(p []byte) (int, error) { return n.data.Read(p) }

func TestContentThatEndsEarlyFails(t *testing.T) {
	info, err := fstest.MapFS{"f": {Data: []byte("12345")}}.Stat("f")
	if err != nil {
		t.Fatal(err)
	}
	content := source.NewContent(shortNode{info: info, data: strings.NewReader("123")}, func() error { return nil })
	if _, err := io.ReadAll(content); err == nil || !strings.Contains(err.Error(), "after 3 of the 5 bytes") {
		t.Errorf("got %v, want both lengths", err)
	}
}

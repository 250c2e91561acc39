package archive

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestStreamsThatAreReadAheadKeepTheirBytesAndTheirEnds(t *testing.T) {
	texts := []string{"", "a", strings.Repeat("0123456789", chunksAhead*bufferSize/4), "", "last"}
	var sources []io.Reader
	for _, text := range texts {
		sources = append(sources, iotest.HalfReader(strings.NewReader(text)))
	}
	broken := errors.New("broken")
	a := readEachAhead(slices.Values(append(sources, io.MultiReader(strings.NewReader("cut"), iotest.ErrReader(broken)))))
	defer a.stop()
	for i, text := range texts {
		if err := iotest.TestReader(a, []byte(text)); err != nil {
			t.Fatalf("stream %d: %.200v", i, err)
		}
		a.next()
	}
	if got, err := io.ReadAll(a); string(got) != "cut" || !errors.Is(err, broken) {
		t.Errorf("the broken stream gives %q and %v", got, err)
	}
}

func TestReadingAheadIsBoundedAndCanBeStopped(t *testing.T) {
	endless := &counter{reader: rand.NewChaCha8([32]byte{})}
	a := readAhead(endless)
	if _, err := a.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	a.stop()
	if most := int64(chunksAhead+2) * bufferSize; endless.bytes > most {
		t.Errorf("%d bytes were read, want at most %d", endless.bytes, most)
	}
}

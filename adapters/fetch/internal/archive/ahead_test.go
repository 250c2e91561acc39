package archive

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAStreamThatIsReadAheadKeepsItsBytesAndItsEnd(t *testing.T) {
	for _, text := range []string{"", "a", strings.Repeat("0123456789", chunksAhead*bufferSize/4)} {
		err := WithAhead(iotest.HalfReader(strings.NewReader(text)), func(a io.Reader) error { return iotest.TestReader(a, []byte(text)) })
		if err != nil {
			t.Fatalf("%d bytes: %.200v", len(text), err)
		}
	}
	broken := errors.New("broken")
	a := readAhead(io.MultiReader(strings.NewReader("cut"), iotest.ErrReader(broken)))
	defer a.stop()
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

package spark

import (
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"bobbin/domain"
)

func TestABadFileFailsOnlyItsOwnFetch(t *testing.T) {
	r := start(t, 64)
	c := r.registered()
	r.output(0, "sound")
	large := strings.Repeat("x", 1<<20)
	const index, data = "shuffle_0_1_0.index", "shuffle_0_1_0.data"
	for name, test := range map[string]struct {
		damage func()
		want   []string
	}{
		"no index":          {func() { must(t, os.Remove(r.path(index))) }, []string{"java.lang.RuntimeException: Failed to open file: " + r.path(index)}},
		"no data":           {func() { must(t, os.Remove(r.path(data))) }, []string{"Failed to open file: " + r.path(data)}},
		"data cut short":    {func() { must(t, os.Truncate(r.path(data), 100)) }, []string{r.path(data), "it has 100 bytes"}},
		"an index cut off":  {func() { must(t, os.Truncate(r.path(index), 20)) }, []string{"IndexOutOfBoundsException", "no offset number 2"}},
		"a negative offset": {func() { r.write(index, encode(int64(0), int64(-5), int64(9))) }, []string{"the offset -5"}},
		"falling offsets":   {func() { r.write(index, encode(int64(0), int64(9), int64(5))) }, []string{"the offset 9 before 5"}},
	} {
		t.Run(name, func(t *testing.T) {
			r.output(1, "first", large)
			test.damage()
			stream := c.openStream(open, "shuffle_0_1_1", "shuffle_0_0_0")
			wantPhrases(t, c.chunk(stream, 0), test.want...)
			wantText(t, c.chunk(stream, 1), "sound")
		})
	}
	wantPhrases(t, c.fetch("shuffle_0_0_-1"), "IndexOutOfBoundsException")
	wantPhrases(t, c.fetch("shuffle_0_0_2147483647"), "IndexOutOfBoundsException")
}

func TestAForeignFileFailsTheFetchAndAShortageHasItTriedAgain(t *testing.T) {
	r := start(t, 64)
	c := r.registered()
	r.fault.Store(new(errors.New("not a regular file of uid 7")))
	wantPhrases(t, c.fetch("shuffle_0_0_0"), "Failed to open file: "+r.path("shuffle_0_0_0.data"), "not a regular file of uid 7")
	wantPhrases(t, c.fetch("rdd_0_0"), "Failed to open file: "+r.path("rdd_0_0"))
	r.fault.Store(new(domain.Shortage.Mark(errors.New("too many open files"))))
	wantText(t, c.fetch("shuffle_0_0_0"), closed)
}

func TestAFileThatShrinksUnderItsAnswerClosesTheConnection(t *testing.T) {
	const size = 1 << 30 // more than sockets hold
	r := start(t, 64)
	c := r.registered()
	r.write("rdd_0_0", nil)
	must(t, os.Truncate(r.path("rdd_0_0"), size))
	_, err := c.Write(frame(0, c.openStream(open, "rdd_0_0"), 0))
	must(t, err)
	_, err = io.CopyN(io.Discard, c, 100)
	must(t, err)
	must(t, os.Truncate(r.path("rdd_0_0"), 0))
	if got, _ := io.Copy(io.Discard, c); got >= size-100 {
		t.Errorf("%d bytes have come of a file that has none", got)
	}
}

func TestABlockThatNoFrameHoldsIsRefused(t *testing.T) {
	r := start(t, 64)
	r.write("rdd_0_0", nil)
	must(t, os.Truncate(r.path("rdd_0_0"), 1<<31))
	wantPhrases(t, r.registered().fetch("rdd_0_0"), "too large for a frame")
}

func TestFilesAreSharedUntilTheyAreReplaced(t *testing.T) {
	r := start(t, 64)
	c := r.registered()
	r.output(0, "a", "bb")
	r.write("rdd_0_0", []byte("cached"))
	for range 3 {
		wantText(t, c.fetch("shuffle_0_0_1")+r.dial().fetch("rdd_0_0"), "bbcached")
	}
	if opened := r.opened.Load(); opened != 3 {
		t.Errorf("three files were opened %d times", opened)
	}
	r.output(0, "cc", "d")
	r.write("rdd_0_0", []byte("anew"))
	wantText(t, c.fetch("shuffle_0_0_1")+c.fetch("rdd_0_0"), "danew")
}

func TestALaterAttemptsExecutorTakesTheIdOver(t *testing.T) {
	r := start(t, 64)
	c := r.registered()
	r.output(0, "first attempt")
	wantText(t, c.fetch("shuffle_0_0_0"), "first attempt")
	wantText(t, c.ask(registration(open, "1", 1, r.appDir(open)+"/blockmgr-2")), "")
	wantPhrases(t, c.fetch("shuffle_0_0_0"), "Failed to open file: "+r.appDir(open)+"/blockmgr-2")
}

func TestAMapThatWroteNothingNeedsNoData(t *testing.T) {
	r := start(t, 64)
	r.write("shuffle_0_0_0.index", encode(int64(0), int64(0)))
	wantText(t, r.registered().fetch("shuffle_0_0_0"), "")
}

func TestAStreamIsItsConnectionsAndGoesInOrder(t *testing.T) {
	r := start(t, 64)
	c := r.registered()
	r.output(0, "a", "b")
	stream := c.openStream(open, "shuffle_0_0_0", "shuffle_0_0_1")
	wantPhrases(t, r.dial().chunk(stream, 0), "is closed")
	wantPhrases(t, c.chunk(stream, 1), "out-of-order chunk index 1 (expected 0)")
	wantText(t, c.chunk(stream, 0)+c.chunk(stream, 1), "ab")
	wantPhrases(t, c.chunk(stream, 2), "is closed")
}

func TestOnlyBlocksCanBeRemoved(t *testing.T) {
	r := start(t, 64)
	r.output(0, "a")
	r.write("broadcast_0", nil)
	r.write("../kept", nil)
	names := []string{"broadcast_0", "../kept", "rdd_0_0/../../kept", "shuffle_0_0_0.data\n", "", "shuffle_0_0_0.data"}
	wantText(t, r.registered().ask(rpc(7, open, "1", names)), string(encode(byte(8), 1)))
	for _, name := range []string{"broadcast_0", "../kept", "shuffle_0_0_0.index"} {
		_, err := os.Stat(r.path(name))
		must(t, err)
	}
}

func TestADiagnosisOpensNoFileThatTheClientNames(t *testing.T) {
	r := start(t, 64)
	r.output(0, "a")
	wantText(t, r.registered().ask(rpc(16, open, "1", 0, int64(0), 0, int64(0), "/../../x")), "\x11\x04")
}

func TestARequestWaitsForANodeThatIsStarting(t *testing.T) {
	r := start(t, 64)
	r.starting.Store(true)
	c := r.dial()
	_, err := c.Write(registration(open, "1", 1, r.appDir(open)+"/blockmgr-1"))
	must(t, err)
	for r.asked.Load() == 0 {
		runtime.Gosched()
	}
	r.starting.Store(false)
	wantText(t, c.answer(), "")
}

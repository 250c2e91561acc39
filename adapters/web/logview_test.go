package web

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// filler has so many bytes, in lines of 1 KiB.
func filler(bytes int) string { return strings.Repeat(strings.Repeat("x", 1023)+"\n", bytes>>10) }

func (b *browser) keepsWhatIsRead(t *testing.T) {
	r := b.node(t)
	r.write("stdout", "the beginning\n"+filler(2<<20))
	p := b.at(r)
	p.open(everyPage["log"])
	p.click("Show all")
	p.awaitText("#log", "the beginning")
	r.appendTo("stdout", filler(512<<10)+"it has grown\n")
	p.awaitText("#log", "it has grown")
	if !evaluate[bool](p, `byId("log").textContent.startsWith("the beginning") && byId("log").scrollTop === 0`) {
		t.Error("after Show all, the beginning has gone from view")
	}

	r.write("stdout", "an early line\n"+filler(60<<10))
	p.open(everyPage["log"])
	p.press(kb.Home)
	p.await(`byId("log").scrollTop === 0`)
	for _, last := range []string{"a first burst", "a second burst"} {
		r.appendTo("stdout", filler(1100<<10)+last+"\n")
		p.awaitText("#log", last)
	}
	if !evaluate[bool](p, `byId("log").textContent.startsWith("an early line")`) {
		t.Error("what the reader has scrolled up to has gone")
	}
	evaluate[bool](p, `!!(byId("log").scrollTop = byId("log").scrollHeight)`)
	r.appendTo("stdout", "back at the end\n")
	p.await(`byId("log").textContent.includes("back at the end") && !byId("log").textContent.includes("an early line")`)
}

func (b *browser) leafsThroughLogs(t *testing.T) {
	const size = 150_000_000
	r := b.node(t)
	file, err := os.Create(filepath.Join(r.dir, "stdout"))
	must(t, err)
	defer file.Close()
	// Only what will be shown is written, and the rest is a hole.
	for _, part := range [][2]int64{{0, 2 * leafBytes}, {size / 2, leafBytes}, {size - lastBytes, lastBytes}} {
		for at := part[0]; at < part[0]+part[1]; at += 1 << 10 {
			_, err := file.WriteAt(fmt.Appendf(nil, "%-1023s\n", fmt.Sprintf("at %d.", at)), at)
			must(t, err)
		}
	}
	p := b.at(r)
	awaitStart := func(at int) {
		t.Helper()
		p.await(`byId("log").textContent.startsWith("at %d.") && byId("log").textContent.length <= %d`, at, leafBytes)
	}
	p.open(everyPage["log"])
	awaitStart(size - lastBytes)
	p.click("Beginning")
	awaitStart(0)
	p.click("Later")
	awaitStart(leafBytes)
	p.click("Earlier")
	awaitStart(0)
	evaluate[bool](p, `!byId("at").focus()`)
	p.press("50" + kb.Enter)
	awaitStart(size / 2)
	p.click("End")
	awaitStart(size - lastBytes)
	p.open(everyPage["log"] + "?start=0")
	awaitStart(0)
	p.open(everyPage["log"] + "?end=1000")
	if awaitStart(0); p.text("#extent") != "Bytes 0 to 1,000 of 150,000,000" {
		t.Errorf("the page has %s", p.text("#extent"))
	}
}

func (b *browser) marksRotation(t *testing.T) {
	r := b.node(t)
	r.write("stdout", "a header\n")
	p := b.at(r)
	p.open(everyPage["log"])
	// Both times the new file is the longer one. The first even begins alike.
	r.write("next", "a header\nthe second file\n")
	must(t, os.Rename(filepath.Join(r.dir, "next"), filepath.Join(r.dir, "stdout")))
	p.awaitText("#log", "the second file")
	file, err := os.OpenFile(filepath.Join(r.dir, "stdout"), os.O_WRONLY, 0)
	must(t, err)
	defer file.Close()
	_, err = file.WriteString("the same file, emptied and filled again\n")
	must(t, err)
	p.awaitText("#log", "filled again")
	const mark = "Here the file was rotated or cut short. It is shown from its start."
	if got := p.text("#log"); got != "a header\n"+mark+"a header\nthe second file\n"+mark+"the same file, emptied and filled again" {
		t.Errorf("the log reads %q", got)
	}
}

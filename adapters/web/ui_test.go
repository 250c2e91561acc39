package web

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"bobbin/adapters/control"
	"bobbin/domain"
)

var screenshots = flag.String("screenshots", "", "write a picture of each page into `DIR`")

func TestInChromium(t *testing.T) {
	t.Parallel()
	startBrowser(t, nil).runAll(t)
}

func TestInChromiumThroughSPNEGOAndTLS(t *testing.T) {
	t.Parallel()
	b := startBrowser(t, startRealm(t))
	// Chromium learns whom it may show a ticket a moment after its start.
	for p := b.at(b.node(t)); !evaluate[bool](p, `isSecureContext && document.getElementById("you")?.textContent === "alice"`); {
		p.open("/node")
	}
	b.runAll(t)
}

// Chromium takes long to start, so the tests share it.
func (b *browser) runAll(t *testing.T) {
	t.Run("every page is legible in light and dark", b.isLegible)
	t.Run("users' text stays text", b.keepsTextInert)
	t.Run("the keyboard finds one of 1,000 containers", b.worksByKeyboard)
	t.Run("a page keeps up with the node", b.keepsUp)
	t.Run("a log is followed", b.followsLogs)
	t.Run("what is being read of a log stays", b.keepsWhatIsRead)
	t.Run("all parts of a large log can be reached", b.leafsThroughLogs)
	t.Run("a rotation is marked", b.marksRotation)
	t.Run("a page says when it is not live", b.admitsToBeingStale)
	t.Run("a restart leaves the user and the links", b.outlastsRestarts)
	t.Run("what is not there is explained", b.explainsAbsence)
	t.Run("the filter is exact, and Escape ends it", b.filters)
	t.Run("a phone shows whole ids and causes", b.fitsAPhone)
}

// faintest finds the text with the least contrast to what is behind it, by WCAG's formula.
const faintest = `{
	const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true}), known = new Map();
	const paint = colour => {
		if (!known.has(colour)) {
			pen.clearRect(0, 0, 1, 1);
			pen.fillStyle = colour;
			pen.fillRect(0, 0, 1, 1);
			const [r, g, b, a] = [...pen.getImageData(0, 0, 1, 1).data].map(v => v / 255).map(v => v <= .04045 ? v / 12.92 : ((v + .055) / 1.055) ** 2.4);
			known.set(colour, {light: .2126 * r + .7152 * g + .0722 * b, opaque: a > .99});
		}
		return known.get(colour);
	};
	const behind = e => paint(getComputedStyle(e).backgroundColor).opaque ? paint(getComputedStyle(e).backgroundColor).light : behind(e.parentElement);
	const all = [...document.body.querySelectorAll(":not(script)")].filter(e => [...e.childNodes].some(n => n.nodeType === 3 && n.data.trim())).map(e => {
		const a = paint(getComputedStyle(e).color).light + .05, b = behind(e) + .05;
		return {Text: e.textContent, Contrast: Math.max(a / b, b / a), Page: behind(document.body)};
	});
	all.sort((a, b) => a.Contrast - b.Contrast)[0];
}`

func (b *browser) isLegible(t *testing.T) {
	r := b.node(t).busy("jo")
	r.write("stderr", "")
	r.write("stdout", strings.Repeat("2026-03-04 05:06:07 INFO  Executor: Finished task 17.0 in stage 3.0, 2391 bytes sent to the driver\n", 900))
	p := b.at(r)
	for name, path := range r.withPast("jo") {
		p.open(path)
		for _, scheme := range []string{"dark", "light"} {
			p.prefer(scheme)
			got := evaluate[struct {
				Text           string
				Contrast, Page float64
			}](p, faintest)
			if got.Contrast < 4.5 || (got.Page > 0.5) != (scheme == "light") {
				t.Errorf("%s in %s: the page's lightness is %.2f, and %q has a contrast of %.1f", name, scheme, got.Page, got.Text, got.Contrast)
			}
			p.photograph(name + "-" + scheme)
		}
		p.do(chromedp.EmulateViewport(390, 800))
		if evaluate[bool](p, `document.documentElement.scrollWidth > 390`) {
			t.Errorf("%s is wider than a phone", name)
		}
		p.photograph(name + "-phone")
		p.do(chromedp.EmulateViewport(1280, 800))
	}
	p.press("t")
	p.open("/node/tags")
	if scheme := evaluate[string](p, `getComputedStyle(document.documentElement).colorScheme`); scheme != "dark" {
		t.Errorf("after a switch from light, the next page is %q", scheme)
	}
}

func (p tab) photograph(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		must(p.t, errors.Join(err, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644)))
	}
}

func (b *browser) keepsTextInert(t *testing.T) {
	r := b.node(t).busy(hostile)
	r.write("stdout", hostile)
	r.write(strings.ReplaceAll(hostile, "/", ""), "")
	p := b.at(r)
	for name, path := range r.withPast(hostile) {
		p.open(path)
		if name != "log" {
			evaluate[bool](p, `!!refresh()`)
		}
		text := p.text("main")
		if !strings.Contains(text, "img") || strings.Contains(text, "\x1b") || name != "log" && strings.Contains(text, "\u202e") || evaluate[int](p, `document.images.length`) > 0 {
			t.Errorf("%s does not show the text as it is: %.500q", name, text)
		}
	}
}

func (b *browser) worksByKeyboard(t *testing.T) {
	p := b.at(b.node(t).busy("jo"))
	p.open("/")
	if squares := evaluate[int](p, `document.querySelectorAll(".squares a").length`); squares != 1000 {
		t.Errorf("the overview has %d squares", squares)
	}
	p.press("3")
	p.awaitText(".pager", "1 to 100 of 1,000")
	evaluate[bool](p, `!document.querySelector("a[rel=next]").focus()`)
	p.press(kb.Enter)
	p.awaitText(".pager", "101 to 200 of 1,000")

	p.press("/" + kb.Backspace + "running ALICE") // chromedp types even a key that the page has taken
	p.awaitText("#count", "97 of 1,000")
	p.press(strings.Repeat(kb.Tab, 6))
	if id := evaluate[string](p, `document.activeElement.id`); id != "sort-memory" {
		t.Fatalf("the sixth heading is %q", id)
	}
	p.press(kb.Enter)
	p.await(`document.querySelector("[aria-sort=descending] #sort-memory:focus")`)
	report := busyNode("jo")
	byMemory := slices.SortedFunc(slices.Values(report.Inventory.Containers[:97]), func(a, b domain.ContainerInfo) int {
		return int(report.Activity[b.ID].Use.MemoryBytes - report.Activity[a.ID].Use.MemoryBytes)
	})
	p.press("jjjk" + kb.Enter)
	p.awaitText("h1", byMemory[1].ID.String())

	p.press(kb.Tab + kb.Enter + kb.Tab) // the first stop skips the header
	if got := p.text(":focus"); got != "application_1700000000000_0001" {
		t.Errorf("the content's first link is %q", got)
	}
}

func (b *browser) keepsUp(t *testing.T) {
	r := b.node(t).busy("jo")
	p := b.at(r)
	p.open("/node/allContainers")
	p.press("jjj")
	r.change(func(report *control.Report) { report.Inventory.Containers = report.Inventory.Containers[1:] })
	p.awaitText("#count", "999")
	if got := p.text(":focus"); got != containerOf(1, 3).String() {
		t.Errorf("when the rows moved, the focus went to %q", got)
	}
	r.fail(&domain.RefusalError{Reason: domain.RefusedNotReady})
	p.awaitText("#notice", "does not answer")
	if got := p.text("#count"); got != "999" {
		t.Errorf("without the node, the count is %q", got)
	}
	r.fail(nil)
	p.await(`byId("notice").textContent === ""`)
	if p.press("p"); evaluate[bool](p, `isLive()`) {
		t.Error("p does not pause")
	}
}

func (b *browser) followsLogs(t *testing.T) {
	r := b.node(t)
	first := strings.Repeat("an early line\n", 500) + "5 \xe2\x82"
	r.write("stdout", first)
	add := func(text string) { r.appendTo("stdout", text) }
	const atBottom = `byId("log").scrollHeight - byId("log").scrollTop - byId("log").clientHeight < 2`
	p := b.at(r)
	p.open(everyPage["log"])
	add("\xac\n<img src=x>\x1b[31m\n" + strings.Repeat("a later line\n", 100) + "7 \xe2")
	p.awaitText("#log", "7 ")
	add("\x82\xac")
	p.awaitText("#log", "7 €")
	want := strings.Repeat("an early line\n", 500) + "5 €\n<img src=x>␛[31m\n" + strings.Repeat("a later line\n", 100) + "7 €"
	if got := p.text("#log"); got != want || !evaluate[bool](p, atBottom) {
		t.Errorf("the log is not at its end, or reads %q", got)
	}

	p.press(kb.Home)
	p.await(`byId("log").scrollTop === 0`)
	add("\nunseen\n")
	p.awaitText("#log", "unseen")
	if top := evaluate[float64](p, `byId("log").scrollTop`); top != 0 {
		t.Errorf("the reader was dragged down to %v", top)
	}

	add(strings.Repeat("flood "+strings.Repeat(".", 93)+"\n", 100_000) + "after the flood\n")
	p.awaitText("#log", "after the flood")
	p.awaitText("#log", "bytes are left out here")
	r.write("stdout", "begun again\n")
	p.awaitText("#log", "shown from its start.begun again")

	add("the last line\n")
	r.change(func(report *control.Report) { report.Inventory.Containers = nil })
	p.awaitText("#notice", "has ended")
	p.awaitText("#log", "the last line")
}

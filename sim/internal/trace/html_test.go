package trace

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bobbin/domain/inert"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestAClickShowsTheCausesAndTheState(t *testing.T) {
	trace := eventful(t)
	page := open(t, trace)
	page.want(".lane.application b", "a1", "a2")
	page.want(".lane.container b", "c1", "c2")
	page.want(".lane.lease b", "uid1")
	page.want(".lane.resource b", "job.jar")
	page.want(".lane.resource .bar", "fetching", "ready")
	if crashes, scrubs := len(page.texts(".lane.node .mark.fault")), len(page.texts(".lane.lease .mark.fault")); crashes != 1 || scrubs != 6 {
		t.Errorf("the node has %d fault marks and the lease %d, want 1 and 6", crashes, scrubs)
	}

	page.click(fmt.Sprintf(`.mark[data-entry="%d"]`, find(t, trace, "c1 is launched").id))
	page.want("#what", "c1 is launched")
	page.want("#causes .text", "job.jar is fetched (1 MiB)", "uid1 is claimed", "a1 starts c1 as alice", "start c1 app=a1 needs=job.jar runs=10s")
	page.want("#state th", "n1", "a1", "a2", "c1", "c2", "uid1", "job.jar")
	page.want("#state .badge", "joined", "active", "queued", "running", "waiting", "leased", "ready")
	page.want("#state .changed th", "c1")

	page.click("#causes li:nth-child(2) button")
	page.want("#what", "uid1 is claimed")
	page.want("#state .badge", "joined", "active", "queued", "localizing", "waiting", "leased", "fetching")
	page.want("#results .text", "job.jar is fetched (1 MiB)")
}

func TestThePageWorksByKeyboard(t *testing.T) {
	page := open(t, story())
	page.want("#what", "uid1 is not free after a minute")
	page.do(chromedp.Focus(chromedp.CSS("#log")))
	for _, press := range []struct{ keys, want string }{
		{kb.Home + kb.ArrowLeft, "start c1 app=a1"},
		{kb.ArrowRight, "a1 starts c1 as alice"},
		{kb.ArrowDown, "wait 1m"},
		{"f", "fail scrub (uid1)"},
		{kb.ArrowRight + "r", "uid1 wakes after 200ms"},
		{"cc", "a1 starts c1 as alice"},
		{kb.Tab + kb.Enter, "start c1 app=a1"},
		{kb.End + "F+--", "the ResourceManager fails over"},
	} {
		page.do(chromedp.KeyEvent(press.keys))
		page.want("#what", press.want)
		page.want("#log [aria-selected=true] .text", press.want)
	}
	page.do(chromedp.Reload())
	page.want("#what", "the ResourceManager fails over")
}

func TestThePageFollowsTheColourScheme(t *testing.T) {
	page := open(t, story())
	for scheme, wantBright := range map[string]bool{"light": true, "dark": false} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		bright := func(property string) bool {
			return evaluate[bool](page, `getComputedStyle(document.body).%s.match(/\d+/)[0] > 128`, property)
		}
		if bright("backgroundColor") != wantBright || bright("color") == wantBright {
			t.Errorf("the colours do not suit the %s scheme", scheme)
		}
	}
}

func TestThePageCopesWithThousandsOfEntries(t *testing.T) {
	trace := simulate(t, "cluster nodes=3\nnode pool=4\nfile f\nworkload for=30m every=40s needs=f\nwait 15m\ncrash power\nwait 15m")
	if len(trace.entries) < 2000 {
		t.Fatalf("the run has only %d entries", len(trace.entries))
	}
	page := open(t, trace)
	if marks := evaluate[int](page, `document.querySelectorAll(".mark").length`); marks != len(trace.entries) {
		t.Errorf("%d marks for %d entries", marks, len(trace.entries))
	}
	page.click("#next-fault")
	page.want("#what", "crash power")
	if !evaluate[bool](page, `{
		const mark = document.querySelector(".mark.chosen"), box = mark.getBoundingClientRect();
		document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === mark;
	}`) {
		t.Error("the chosen entry's mark is not in sight")
	}
	busy := len(page.texts(".group .name b"))
	page.click("#hide-resting")
	if all := len(page.texts(".group .name b")); all != len(trace.subjects) || busy > all/4 {
		t.Errorf("%d lanes with those at rest and %d without, for %d subjects", all, busy, len(trace.subjects))
	}
}

func TestThePageShowsHostileTextAsText(t *testing.T) {
	trace := hostileTrace(hostile)
	page := open(t, trace)
	page.do(chromedp.KeyEvent(kb.Home + strings.Repeat(kb.ArrowRight, len(trace.entries))))
	page.want("h1", inert.Line(hostile))
	page.want("img")
	if !slices.Contains(page.texts(".lane b"), inert.Line(hostile)) {
		t.Errorf("no lane has the hostile name: %q", page.texts(".lane b"))
	}
}

func TestAnEmptyPageSaysSo(t *testing.T) {
	open(t, New("empty")).want("#what", "Nothing happened.")
}

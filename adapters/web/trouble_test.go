package web

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"bobbin/adapters/control"
	"bobbin/domain"
)

func (b *browser) admitsToBeingStale(t *testing.T) {
	r := b.node(t)
	p := b.at(r)
	awaitState := func(button, health, notice string) {
		t.Helper()
		p.await(`byId("live").textContent === %q && byId("health").textContent === %q && byId("notice").textContent.startsWith(%q)`, button, health, notice)
	}
	p.open("/node")
	evaluate[bool](p, `!getSelection().selectAllChildren(document.querySelector("h1"))`)
	awaitState("Held", "healthy", "The page stands still while text is selected")
	r.stop()
	awaitState("Stale", "unknown", "The node does not answer")
	if selected := evaluate[string](p, `getSelection().toString()`); selected != "worker:8041" {
		t.Errorf("the selection has become %q", selected)
	}
	evaluate[bool](p, `!getSelection().removeAllRanges()`)
	r.listen()
	awaitState("Live", "healthy", "")

	// The page speaks up while its one question is still open, so the answer to that is what makes it live again.
	resume := r.hang()
	awaitState("Stale", "unknown", "The node does not answer")
	p.press("p")
	resume()
	awaitState("Paused", "healthy", "")
}

func (b *browser) outlastsRestarts(t *testing.T) {
	r := b.node(t, restricted)
	id := containerOf(7, 1)
	r.remember(id, "alice", 3, "It has exited with the status 3")
	p := b.at(r)
	p.open(pagePath(id.App().Subject()) + "?user.name=alice")
	p.open(pagePath(id.App().Subject()))
	r.stop()
	r.listen()
	p.click(id.String())
	p.awaitText(".callout", "alice has no such table")
	if you := p.text("#you"); you != "alice" {
		t.Errorf("after a restart, the user is %q", you)
	}
	if b.realm != nil { // a ticket is good for a new cookie
		return
	}
	r.stop()
	r.sources.CookieSecret = []byte("another")
	r.listen()
	p.await(`byId("you").textContent === "" && !document.querySelector(".callout")`)
	evaluate[bool](p, `!document.querySelector("[name='user.name']").focus()`)
	p.press("viewer" + kb.Enter)
	p.await(`byId("you").textContent === "viewer" && document.querySelector(".callout")`)
}

func (b *browser) explainsAbsence(t *testing.T) {
	r := b.node(t)
	enter := func(state domain.ContainerState, queue ...domain.AppID) {
		r.change(func(report *control.Report) {
			report.Inventory.Containers[0].State, report.Inventory.Queue = state, queue
		})
	}
	enter(domain.ContainerWaiting, idOf(running).App())
	p := b.at(r)
	p.open("/node/containerlogs/" + running + "/alice")
	p.awaitText(".callout", "It has not been launched yet: it waits for a uid")
	p.open("/node/containerlogs/" + running + "/alice/stderr")
	p.awaitText(".callout", "It has not been launched yet: it waits for a uid")
	enter(domain.ContainerRunning)
	p.awaitText(".callout", `has no log "stderr"`)
	r.write("stderr", "here it is")
	p.awaitText("#log", "here it is")
	r.appendTo("stderr", ", and it is followed")
	p.awaitText("#log", "here it is, and it is followed")

	p.open("/node/nowhere")
	p.awaitText("main", `This node has nothing at the path "/node/nowhere"`)
	p.click("containers")
	p.awaitText("tbody", running)
}

func (b *browser) filters(t *testing.T) {
	r := b.node(t)
	r.remember(containerOf(7, 1), "bob", 0, "")
	r.remember(containerOf(7, 2), "bob", 3, "It has failed")
	r.remember(containerOf(8, 1), "bobby", 3, "It has failed, as bob's has")
	p := b.at(r)
	awaitSubmitters := func(want string) {
		t.Helper()
		p.await(`[...document.querySelectorAll("[data-label=Submitter]")].map(cell => cell.textContent).join() === %q`, want)
	}
	p.open("/node/allContainers")
	p.press("/" + kb.Backspace + "bo")
	awaitSubmitters("bob,bobby,bob")
	p.press("b")
	awaitSubmitters("bob,bob")
	p.click("Failed")
	awaitSubmitters("bob")
	p.press(kb.Escape)
	awaitSubmitters("alice,bob,bobby")
	if left := evaluate[string](p, `byId("filter").value + location.search`); left != "?outcome=failed" {
		t.Errorf("after Escape, the box and the address have %q", left)
	}
}

// offScreen lists the texts of which some part cannot be seen without scrolling.
const offScreen = `[...document.querySelectorAll(%q)].filter(element => {
	const text = document.createRange();
	text.selectNodeContents(element);
	const {left, right, bottom, width} = text.getBoundingClientRect();
	return !width || left < 0 || right > 390 || bottom > 800;
}).map(element => element.textContent)`

func (b *browser) fitsAPhone(t *testing.T) {
	r := b.node(t)
	id := idOf("container_e117_1700000000000_10007_01_000002")
	r.remember(id, "carol", 3, "Exception from container-launch, with the status 3, in a line that is too long for a phone")
	p := b.at(r)
	p.do(chromedp.EmulateViewport(390, 800))
	defer p.do(chromedp.EmulateViewport(1280, 800))
	const rows = "td code, td bdi, td .badge, td .prose:not(:empty)"
	for path, selector := range map[string]string{"/node/allContainers": rows, pagePath(id.App().Subject()): rows, pagePath(id.Subject()): "h1, .title .badge, .callout"} {
		p.open(path)
		seen := evaluate[[]string](p, `[...document.querySelectorAll(%q)].map(element => element.textContent)`, selector)
		if !slices.Contains(seen, id.String()) || !slices.Contains(seen, "failed") || !strings.Contains(strings.Join(seen, ""), "carol has no such table") {
			t.Errorf("%s shows only %q", path, seen)
		}
		if hidden := evaluate[[]string](p, offScreen, selector); len(hidden) > 0 {
			t.Errorf("on %s, these are off the screen: %q", path, hidden)
		}
	}
}

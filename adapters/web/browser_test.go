package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// browserPatience only keeps a wait for something that never comes from hanging the run.
const browserPatience = 3 * time.Minute

// hurry shortens the pauses between a page's questions, but not its patience for an answer.
const hurry = `{
	const later = setTimeout;
	setTimeout = (work, delay) => later(work, delay === 1000 || delay === 2000 ? delay / 8 : delay);
}`

// browser is headless Chromium, with one tab.
type browser struct {
	ctx        context.Context
	mutex      sync.Mutex
	complaints []string
	// realm, unless nil, makes each of its nodes want TLS and alice's ticket.
	realm *realm
}

func startBrowser(t *testing.T, in *realm) *browser {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on PATH")
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.StartTimeout(browserPatience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it refuses to start as root with one
	})
	if in != nil {
		options = append(options, in.browserOptions()...)
	}
	b := &browser{realm: in}
	ctx, stopBrowser := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(b.listen))
	t.Cleanup(closeTab)
	b.ctx = ctx
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))
	_, err = chromedp.Call(ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: hurry})
	must(t, err)
	return b
}

// node starts one for the browser to look at.
func (b *browser) node(t *testing.T, adjust ...func(*Options, *Sources)) *rig {
	t.Helper()
	if b.realm == nil {
		return start(t, adjust...)
	}
	return startOver(t, b.realm.secure, append(adjust, b.realm.guard)...)
}

func (b *browser) listen(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" && e.Entry.Source != "network" { // some tests make requests fail
			b.complaints = append(b.complaints, e.Entry.Text)
		}
	}
}

// tab is the browser in one test, which fails at any script's error or breach of the content policy.
type tab struct {
	t    *testing.T
	ctx  context.Context
	root string
}

func (b *browser) at(r *rig) tab {
	ctx, cancel := context.WithTimeout(b.ctx, browserPatience)
	p := tab{t: r.t, ctx: ctx, root: r.url}
	r.t.Cleanup(func() {
		defer cancel()
		b.mutex.Lock()
		defer b.mutex.Unlock()
		for _, complaint := range b.complaints {
			r.t.Error("the browser says:", complaint)
		}
		b.complaints = nil
	})
	return p
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.ctx, actions...))
}

func (p tab) open(path string) {
	p.t.Helper()
	p.do(chromedp.Navigate(p.root + path))
}

func (p tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

func (p tab) prefer(scheme string) {
	p.t.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, media)
	must(p.t, err)
}

func evaluate[T any](p tab, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	must(p.t, err)
	return value
}

// await outlasts a navigation, during which nothing can be evaluated.
func (p tab) await(format string, args ...any) {
	p.t.Helper()
	condition := fmt.Sprintf(format, args...)
	for ticks := time.Tick(20 * time.Millisecond); ; <-ticks {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !!(`+condition+`)`))
		if holds {
			return
		}
		if p.ctx.Err() != nil {
			p.t.Fatalf("it never came about that %s: %v", condition, err)
		}
	}
}

func (p tab) awaitText(selector, text string) {
	p.t.Helper()
	p.await(`document.querySelector(%q)?.textContent.includes(%q)`, selector, text)
}

func (p tab) text(selector string) string {
	p.t.Helper()
	return strings.TrimSpace(evaluate[string](p, `document.querySelector(%q).textContent`, selector))
}

// click follows the link that has a text.
func (p tab) click(text string) {
	p.t.Helper()
	evaluate[bool](p, `![...document.querySelectorAll("main a")].find(a => a.textContent === %q).click()`, text)
}

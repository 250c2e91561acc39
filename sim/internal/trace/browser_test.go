package trace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// browserPatience only keeps a wait for something that never comes from hanging the run.
const browserPatience = 3 * time.Minute

// tab is a page in headless Chromium. Any script error or message from the browser fails its test.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

func open(t *testing.T, trace *Trace) tab {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on PATH")
	}
	file := filepath.Join(t.TempDir(), "trace.html")
	if err := os.WriteFile(file, []byte(render(t, trace, "html")), 0o600); err != nil {
		t.Fatal(err)
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chromium), chromedp.WindowSize(1440, 900), chromedp.DisableGPU, chromedp.StartTimeout(browserPatience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it refuses to start as root with one
	})
	ctx, cancel := context.WithTimeout(t.Context(), browserPatience)
	t.Cleanup(cancel)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(failOnComplaints(t)))
	t.Cleanup(closeTab)

	page := tab{t: t, ctx: ctx, url: "file://" + file}
	page.do(chromedp.Navigate(page.url))
	return page
}

func failOnComplaints(t *testing.T) func(event any) {
	var mu sync.Mutex
	var complaints []string
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, complaint := range complaints {
			t.Error("the browser says:", complaint)
		}
	})
	return func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" {
				complaints = append(complaints, e.Entry.Text)
			}
		}
	}
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p tab, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// texts returns the text of each displayed element that matches, with its white space made plain.
func (p tab) texts(selector string) []string {
	p.t.Helper()
	return evaluate[[]string](p, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())
		.map(e => e.innerText.replace(/\s+/g, " ").trim())`, selector)
}

func (p tab) want(selector string, want ...string) {
	p.t.Helper()
	if got := p.texts(selector); !slices.Equal(got, want) {
		p.t.Errorf("%s reads %q, want %q", selector, got, want)
	}
}

// click uses the mouse, so it misses what something else covers.
func (p tab) click(selector string) {
	p.t.Helper()
	at := evaluate[[]float64](p, `{
		const target = document.querySelector(%q);
		target.scrollIntoView({block: "center", inline: "center"});
		const box = target.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`, selector)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

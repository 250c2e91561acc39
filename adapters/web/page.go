package web

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"
	"net/http"
	"sync"
)

var (
	//go:embed assets/page.css
	style string
	//go:embed assets/page.js
	pageScript string
	//go:embed assets/log.js
	logScript string
)

// contentPolicy lets a page have its own style and scripts, and ask only its own server.
var contentPolicy = sync.OnceValue(func() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'; connect-src 'self'; img-src data:; " +
		"style-src " + hash(style) + "; script-src " + hash(pageScript) + " " + hash(logScript)
})

// section is one of the tabs. The paths are Hadoop's, where it has such a page.
type section struct{ name, path string }

var (
	overviewSection   = section{"Overview", "/node"}
	appsSection       = section{"Applications", "/node/allApplications"}
	containersSection = section{"Containers", "/node/allContainers"}
	poolSection       = section{"Pool", "/node/pool"}
	cachesSection     = section{"Caches", "/node/caches"}
	tagsSection       = section{"Tags", "/node/tags"}
)

const (
	spool markup = `<path d="M5 2h14v3H5zM5 19h14v3H5zM7 6.5h10v1.2L7 9.7zM7 11l10-2v3L7 14zM7 15.3l10-2v4.2H7z"/>`
	icon  markup = `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24' fill='%235b6ee1'%3E` +
		`%3Cpath d='M4 2h16v4H4zM4 18h16v4H4zM7 7h10v10H7z'/%3E%3C/svg%3E`
)

// page writes HTML. It must be ended.
type page struct{ out io.Writer }

// frame is what surrounds a page's content.
type frame struct {
	section section
	title   string
	// status is 200 if zero.
	status int
	// still pages are not asked for again by their script.
	still bool
}

func (s *Server) beginPage(w http.ResponseWriter, r request, f frame) page {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if f.status != 0 {
		w.WriteHeader(f.status)
	}
	p, node := page{out: w}, s.sources.Facts.ID
	p.add(`<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">`+
		`<title>%s · %s · Bobbin</title><link rel="icon" href="%s"><style>%s</style><script>%s</script>`+
		`<a class="skip" href="#main">Skip to the content</a><header><a class="brand" href="/node">`+
		`<svg viewBox="0 0 24 24" aria-hidden="true">%s</svg><b>Bobbin</b> <span>%s</span></a><nav aria-label="Sections">`,
		f.title, node, icon, markup(style), markup(pageScript), spool, node)
	for _, tab := range []section{overviewSection, appsSection, containersSection, poolSection, cachesSection, tagsSection} {
		p.add(`<a href="%s"%s>%s</a>`, tab.path, when(tab == f.section, ` aria-current="page"`), tab.name)
	}
	p.add(`</nav><div class="tools"><span id="notice" role="status"></span><bdi id="you" class="faint" title="You">%s</bdi>%s`+
		`<button id="theme" type="button" class="scripted">Theme</button></div></header><main id="main" tabindex="-1">`,
		r.user, when(!f.still, `<button id="live" type="button" class="scripted" aria-pressed="true">Live</button>`))
	return p
}

func (p page) add(format markup, args ...any) {
	_, _ = io.WriteString(p.out, string(fill(format, args...))) // a caller who has gone cannot be told
}

func (p page) end() {
	p.add(`</main><footer class="scripted"><span><kbd>1</kbd>–<kbd>6</kbd> sections</span><span><kbd>/</kbd> filter</span>` +
		`<span><kbd>j</kbd> <kbd>k</kbd> rows</span><span><kbd>p</kbd> pause</span><span><kbd>t</kbd> theme</span></footer>`)
}

func (s *Server) writeProblemPage(w http.ResponseWriter, r request, problem *problemError) {
	title := http.StatusText(problem.status)
	p := s.beginPage(w, r, frame{title: title, status: problem.status, still: true})
	p.add(`<h1>%s</h1><p class="empty">%s.</p>`, title, problem.cause)
	if problem.wantsName {
		p.askName(true)
	}
	p.panel("It has or remembers these", problem.candidates)
	if problem.status == http.StatusNotFound {
		p.add(`<p>Go to the <a href="%s">overview</a>, the <a href="%s">applications</a> or the <a href="%s">containers</a>.</p>`,
			overviewSection.path, appsSection.path, containersSection.path)
	}
	p.end()
}

func (p page) askName(focus bool) {
	p.add(`<form class="empty"><label>Your name <input name="user.name" required%s autocomplete="username"></label> <button>Go on</button></form>`,
		when(focus, " autofocus"))
}

// text adds a block under a title, unless it is empty.
func (p page) text(title, text string) {
	if text != "" {
		p.add(`<section><h2>%s</h2><pre id="%s">`+"\n"+`%s</pre></section>`, title, keyOf(title), text) // a browser drops the first line end
	}
}

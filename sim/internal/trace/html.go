package trace

import (
	"crypto/sha256"
	_ "embed" // for the page's sources
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/model.js
	modelJS string
	//go:embed page/elements.js
	elementsJS string
	//go:embed page/timeline.js
	timelineJS string
	//go:embed page/log.js
	logJS string
	//go:embed page/details.js
	detailsJS string
	//go:embed page/main.js
	mainJS string
)

// HTML writes a page that needs nothing else: a timeline with a lane for each subject,
// the list of entries, and the chosen entry's causes and the state after it.
func (t *Trace) HTML(w io.Writer) error {
	page, err := template.New("page").Parse(pageHTML)
	if err != nil {
		return err
	}
	script := modelJS + elementsJS + timelineJS + logJS + detailsJS + mainJS
	return page.Execute(w, map[string]any{
		// Should users' text ever become markup, the browser still runs and loads nothing else.
		"Policy": fmt.Sprintf("default-src 'none'; script-src %s; style-src %s", hashSource(script), hashSource(pageCSS)),
		"Style":  template.CSS(pageCSS),
		"Script": template.JS(script),
		"Trace":  t.document(),
	})
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

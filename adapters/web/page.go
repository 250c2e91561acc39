package web

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"net/http"
)

//go:embed page.css
var style string

// contentPolicy lets a page have its own style, and load or run nothing.
var contentPolicy = func() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}()

// markup is HTML. Only a constant becomes one without a conversion, so text cannot by mistake.
type markup string

// page writes HTML. Go's templates would keep the linker from dropping unused methods, in the whole binary.
type page struct{ out io.Writer }

func beginPage(w http.ResponseWriter, status int, title string) page {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	p := page{out: w}
	p.add(`<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">`+
		`<title>%s</title><style>%s</style><nav><a href="/node">Bobbin</a></nav><h1>%[1]s</h1>`, title, markup(style))
	return p
}

// add escapes each argument that is not markup. All verbs must be %s.
func (p page) add(format markup, args ...any) {
	escaped := make([]any, len(args))
	for i, arg := range args {
		if escaped[i] = arg; !isMarkup(arg) {
			escaped[i] = html.EscapeString(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(p.out, string(format), escaped...)
}

func isMarkup(value any) bool {
	_, is := value.(markup)
	return is
}

// Write adds text.
func (p page) Write(text []byte) (int, error) {
	_, err := io.WriteString(p.out, html.EscapeString(string(text)))
	return len(text), err
}

func writeProblemPage(w http.ResponseWriter, problem *problemError) {
	beginPage(w, problem.status, http.StatusText(problem.status)).add("<p>%s.</p>", problem.cause)
}

package web

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
)

const (
	// lastBytes is how much of a log its page shows unless it is asked for more.
	lastBytes = 64 << 10
	// leafBytes is how much a step through a log shows.
	leafBytes = 512 << 10
	// mostShownBytes is what a browser still lays out at once.
	mostShownBytes = 8 << 20
)

// window is the part of a log that a caller is given.
type window struct{ start, end, size int64 }

// window goes by start and end, which count from the file's end if negative, or by at, in percent. Only a page's is bounded.
func (r request) window(size int64) (window, error) {
	query, w := r.URL.Query(), window{size: size}
	if text := query.Get("at"); text != "" {
		percent, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(percent) || percent < 0 || percent > 100 {
			return w, problem(http.StatusBadRequest, "at must be a percentage, not %q", text)
		}
		w.start = max(min(size/10_000*int64(math.Round(percent*100)), size-lastBytes), 0)
		w.end = w.start + min(leafBytes, size-w.start)
		return w, nil
	}
	offset := func(name string, otherwise int64) (int64, error) {
		n, err := r.number(name, otherwise)
		if n < 0 {
			n += size
		}
		return min(max(n, 0), size), err
	}
	var startErr, endErr error
	w.end, endErr = offset("end", size)
	w.start, startErr = offset("start", max(w.end-lastBytes, 0))
	if err := errors.Join(startErr, endErr); err != nil {
		return w, err
	} else if w.start > w.end {
		return w, problem(http.StatusBadRequest, "start is byte %d, which lies after end, byte %d", w.start, w.end)
	}
	if !r.wantsRaw() && w.end-w.start > mostShownBytes {
		w.end = w.start + leafBytes
	}
	return w, nil
}

func (r request) wantsRaw() bool { return r.URL.Query().Get("format") == "raw" }

func (w window) isWhole() bool { return w.start == 0 && w.end == w.size }

// logTools ends the bar above a log, and adds the ways to the rest of it. The path may have a query, whose fields are hidden.
func (p page) logTools(w window, path string, hidden markup) {
	to := func(label, format string, args ...any) markup {
		separator := "?"
		if strings.Contains(path, "?") {
			separator = "&"
		}
		return fill(`<a href="%s"%s>%s</a>`, strings.TrimSuffix(path+separator+fmt.Sprintf(format, args...), separator), when(label == "Download", " download"), label)
	}
	extent := "All " + size(w.size)
	if !w.isWhole() {
		extent = fmt.Sprintf("Bytes %s to %s of %s", commas(w.start), commas(w.end), commas(w.size))
	}
	p.add(`<div class="tools"><span id="extent" class="faint">%s</span>%s%s<button id="wrap" type="button" class="scripted" aria-pressed="true">Wrap</button></div></div>`,
		extent, when(!w.isWhole() && w.size <= mostShownBytes, to("Show all", "start=0")), to("Download", "format=raw&start=0"))
	if w.isWhole() {
		return
	}
	later := to("Later", "start=%d&end=%d", w.end, w.end+leafBytes)
	if w.end+leafBytes >= w.size {
		later = to("Later", "start=%d", w.end)
	}
	p.add(`<nav class="tools leaves" aria-label="Parts of the log">%s%s`,
		when(w.start > 0, to("Beginning", "start=0&end=%d", leafBytes)+to("Earlier", "start=%d&end=%d", max(w.start-leafBytes, 0), w.start)),
		when(w.end < w.size, later+to("End", "")))
	p.add(`<form>%s<label>Go to <input id="at" name="at" type="number" min="0" max="100" step="any" placeholder="50" required> %%</label> <button>Go</button></form></nav>`, hidden)
}

// beginLog must be followed by the text, and then by endLog.
func (p page) beginLog(attributes markup) {
	p.add(`<pre id="log" tabindex="0" role="region" aria-label="The log"%s>`+"\n", attributes) // a browser drops the first line end
}

func (p page) endLog() { p.add(`</pre><script>%s</script>`, markup(logScript)) }

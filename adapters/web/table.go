package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"bobbin/domain"
)

// These keep a page light enough to be asked for again every few seconds.
const (
	rowsOnAPage  = 100
	rowsInAPanel = 500
)

// cell is shown as its markup, found by its text, and sorted by its number and then its text.
type cell struct {
	markup markup
	text   string
	number float64
}

type table struct {
	// headings has commas between. One that ends in # is over numbers.
	headings string
	rows     [][]cell
	// empty is shown in place of no rows.
	empty string
	// note is shown below the rows.
	note string
	// byOutcome means that its rows were chosen by the outcome that the caller has asked for.
	byOutcome bool
}

func (t *table) add(cells ...cell) { t.rows = append(t.rows, cells) }

func (t *table) columns() []string { return strings.Split(t.headings, ",") }

func keyOf(heading string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(heading, "#"), " ", "-"))
}

// panel adds a table under a title. Without rows or a word for that, it adds nothing.
func (p page) panel(title string, t table) {
	if len(t.rows) > 0 || t.empty != "" {
		all := len(t.rows)
		t.rows = t.rows[:min(all, rowsInAPanel)]
		p.add(`<section><h2>%s%s</h2>`, title, when(all > rowsInAPanel, fill(` <span class="faint">the first %s of %s</span>`, rowsInAPanel, commas(all))))
		p.table(t, func(heading string) (markup, markup) { return "", fill("%s", strings.TrimSuffix(heading, "#")) })
		p.add(`</section>`)
	}
}

func (p page) table(t table, head func(heading string) (attributes, content markup)) {
	if len(t.rows) == 0 {
		p.add(`<p class="empty">%s</p>`, t.empty)
		return
	}
	p.add(`<div class="sheet"><table><thead><tr>`)
	var cells []markup
	for _, heading := range t.columns() {
		name, numeric := strings.CutSuffix(heading, "#")
		class := when(numeric, ` class="number"`)
		attributes, content := head(heading)
		p.add(`<th scope="col"%s%s>%s`, class, attributes, content)
		cells = append(cells, fill(`<td%s data-label="%s">`, class, name)) // a narrow screen has no columns
	}
	p.add(`<tbody>`)
	for _, row := range t.rows {
		p.add(`<tr>`)
		for i, c := range row {
			p.add(`%s%s`, cells[i], c.markup)
		}
	}
	p.add(`</table></div>%s`, when(t.note != "", fill(`<p class="faint note">%s</p>`, t.note)))
}

// choice is the part of a table that a caller asks for, by q, outcome, sort and page.
type choice struct {
	words, outcome, sort string
	page                 int
}

func (c choice) link() string {
	query := url.Values{"q": {c.words}, "outcome": {c.outcome}, "sort": {c.sort}}
	if c.page > 1 {
		query.Set("page", strconv.Itoa(c.page))
	}
	for key := range query {
		if query.Get(key) == "" {
			query.Del(key)
		}
	}
	return "?" + query.Encode()
}

// words are what a caller looks for, in lower case.
type words []string

func wordsOf(search string) words { return strings.Fields(strings.ToLower(search)) }

func (w words) name(somebody string) bool { return slices.Contains(w, strings.ToLower(somebody)) }

// filter keeps the rows that have all the words. One that is somebody's whole name is looked for only as a whole cell,
// so that bob does not find bobby. It sees only what the caller is shown.
func (t *table) filter(search string) {
	people := slices.IndexFunc(t.columns(), func(heading string) bool { return heading == "Submitter" || heading == "Name" })
	all := slices.Clone(t.rows)
	for _, word := range wordsOf(search) {
		has := strings.Contains
		if people >= 0 && slices.ContainsFunc(all, func(row []cell) bool { return strings.ToLower(row[people].text) == word }) {
			has = func(text, word string) bool { return text == word }
		}
		t.rows = slices.DeleteFunc(t.rows, func(row []cell) bool {
			return !slices.ContainsFunc(row, func(c cell) bool { return has(strings.ToLower(c.text), word) })
		})
	}
}

// sort takes a column's key, with - in front to reverse it. Any other leaves the order as it is.
func (t *table) sort(by string) {
	key, reversed := strings.CutPrefix(by, "-")
	if at := slices.IndexFunc(t.columns(), func(heading string) bool { return keyOf(heading) == key }); at >= 0 {
		slices.SortStableFunc(t.rows, func(a, b []cell) int {
			if reversed {
				a, b = b, a
			}
			return cmp.Or(cmp.Compare(a[at].number, b[at].number), cmp.Compare(a[at].text, b[at].text))
		})
	}
}

// listing adds a table that the caller can filter, sort and leaf through. A page has at most one.
func (p page) listing(r request, title string, t table) {
	query, all := r.URL.Query(), len(t.rows)
	c := choice{words: query.Get("q"), outcome: query.Get("outcome"), sort: query.Get("sort")}
	t.filter(c.words)
	t.sort(c.sort)
	found, pages := len(t.rows), max((len(t.rows)+rowsOnAPage-1)/rowsOnAPage, 1)
	c.page, _ = strconv.Atoi(query.Get("page")) // rows come and go, so any number leads to the nearest page
	c.page = min(max(c.page, 1), pages)
	first := (c.page - 1) * rowsOnAPage
	t.rows = t.rows[first:min(first+rowsOnAPage, found)]

	count := commas(all)
	if found < all {
		count, t.empty = fmt.Sprintf("%s of %s", commas(found), count), fmt.Sprintf("Nothing has the words %q.", c.words)
	}
	p.add(`<section><div class="bar"><h2>%s <span id="count" class="faint">%s</span></h2>%s<form role="search">`+
		`<input id="filter" type="search" name="q" value="%s" placeholder="Filter" aria-label="Filter the rows" autocomplete="off" spellcheck="false">`+
		`<input type="hidden" name="outcome" value="%s"><input type="hidden" name="sort" value="%s"></form></div>`,
		title, count, when(t.byOutcome, c.outcomes()), c.words, c.outcome, c.sort)
	p.table(t, c.heading)
	if pages > 1 {
		turn := func(to int, rel, label string) markup {
			if to < 1 || to > pages {
				return fill(`<span class="faint">%s</span>`, label)
			}
			return fill(`<a rel="%s" data-inplace href="%s">%s</a>`, rel, choice{c.words, c.outcome, c.sort, to}.link(), label)
		}
		p.add(`<nav class="pager" aria-label="Pages">%s<span>%s to %s of %s</span>%s</nav>`,
			turn(c.page-1, "prev", "← Previous"), commas(first+1), commas(first+len(t.rows)), commas(found), turn(c.page+1, "next", "Next →"))
	}
	p.add(`</section>`)
}

// heading links to the other order of its column. Numbers start with the largest.
func (c choice) heading(heading string) (attributes, content markup) {
	name, numeric := strings.CutSuffix(heading, "#")
	key := keyOf(heading)
	next := key
	switch {
	case c.sort == key:
		attributes, next = ` aria-sort="ascending"`, "-"+key
	case c.sort == "-"+key:
		attributes = ` aria-sort="descending"`
	case numeric:
		next = "-" + key
	}
	return attributes, fill(`<a id="sort-%s" data-inplace href="%s">%s</a>`, key, choice{words: c.words, outcome: c.outcome, sort: next}.link(), name)
}

// outcomes links to the list of each.
func (c choice) outcomes() (links markup) {
	for _, outcome := range append([]domain.Ending{"", notEnded}, domain.Endings()...) {
		label := cmp.Or(map[domain.Ending]string{"": "All", notEnded: "Not ended"}[outcome], sentence(string(outcome)))
		links += fill(`<a id="outcome-%s" data-inplace href="%s"%s>%s</a>`,
			outcome, choice{words: c.words, outcome: string(outcome), sort: c.sort}.link(), when(string(outcome) == c.outcome, ` aria-current="true"`), label)
	}
	return fill(`<nav class="tabs" aria-label="Outcomes">%s</nav>`, links)
}

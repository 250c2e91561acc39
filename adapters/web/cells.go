package web

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"bobbin/domain"
	"bobbin/domain/tags"
)

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func commas[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// span has the two largest units.
func span(d time.Duration) string {
	switch s := int64(max(d, 0).Seconds()); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm %02ds", s/60, s%60)
	case s < 86400:
		return fmt.Sprintf("%dh %02dm", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%dd %02dh", s/86400, s/3600%24)
	}
}

// blank sorts before every number.
var blank = cell{markup: `<span class="faint none">–</span>`, number: -1}

func word(text string) cell {
	if text == "" {
		return blank
	}
	return cell{markup: fill("<bdi>%s</bdi>", text), text: text}
}

// prose may take several lines.
func prose(text string) cell {
	return cell{markup: fill(`<span class="prose">%s</span>`, text), text: text}
}

func code(text string) cell {
	return cell{markup: fill(`<code class="prose">%s</code>`, text), text: text}
}

func count[N int | int64](n N) cell { return cell{markup: fill("%s", commas(n)), number: float64(n)} }

func bytesCell(bytes int64) cell {
	return cell{markup: fill("%s", size(bytes)), number: float64(bytes)}
}

func link(path string, label any) cell {
	return cell{markup: fill(`<a href="%s"><code>%s</code></a>`, path, label), text: fmt.Sprint(label)}
}

func containerLink(id domain.ContainerID) cell { return link(pagePath(id.Subject()), id) }

func appLink(id domain.AppID) cell { return link(pagePath(id.Subject()), id) }

func uidLink(uid domain.UID) cell {
	if uid == 0 {
		return blank
	}
	c := link(pathOf("node", "pool", fmt.Sprint(uid)), uid)
	c.number = float64(uid)
	return c
}

func tagCell(tag tags.Tag) cell {
	if tag == 0 {
		return blank
	}
	return cell{markup: fill(`<code>%s</code>`, tag), text: tag.String()}
}

func ageCell(since, now time.Time) cell {
	if since.IsZero() {
		return blank
	}
	return cell{markup: fill(`<span title="Since %s">%s</span>`, stamp(since), span(now.Sub(since))), number: now.Sub(since).Seconds()}
}

func stamp(t time.Time) string { return t.Format(time.DateTime + " MST") }

func timeCell(t time.Time) cell {
	if t.IsZero() {
		return blank
	}
	return cell{markup: fill("%s", stamp(t)), number: float64(t.UnixMilli())}
}

// tones colour the states of all lifecycles, and the endings, by their names. The rest are on their way somewhere.
var tones = func() map[string]string {
	byName := map[string]string{}
	for tone, states := range map[string][]any{
		"good": {domain.ContainerRunning, domain.AppActive, domain.LeaseLeased, domain.ResourceReady, domain.DiskSound, domain.NodeJoined},
		"warn": {domain.ContainerWaiting, domain.ContainerQueued, domain.DiskTight},
		"bad":  {domain.LeaseQuarantined, domain.DiskDead, domain.Failed, domain.Refused},
		"calm": {
			domain.ContainerDone, domain.ContainerRetired, domain.ContainerGone, domain.Succeeded, domain.Killed,
			domain.LeaseFree, domain.AppIdle, domain.AppRetained, domain.AppGone, domain.ResourceStale,
		},
	} {
		for _, state := range states {
			byName[fmt.Sprint(state)] = tone
		}
	}
	return byName
}()

func toneOf(state string) string { return cmp.Or(tones[state], "busy") }

func badge(state string) cell {
	return cell{markup: fill(`<span class="badge %s">%s</span>`, toneOf(state), state), text: state}
}

func percent(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.1f%%", 100*min(max(part/whole, 0), 1))
}

// meter is SVG, since the content policy allows no style attribute. What is reserved lies pale behind what is used.
func meter(used, reserved, whole float64) markup {
	const nearlyFull = 0.9
	return fill(`<svg class="meter%s" aria-hidden="true"><rect class="reserved" width="%s" height="100%%"/><rect width="%s" height="100%%"/></svg>`,
		when(whole > 0 && used >= nearlyFull*whole, " full"), percent(reserved, whole), percent(used, whole))
}

func usage(used, whole float64, usedText, wholeText string) cell {
	return cell{markup: fill(`%s <span class="faint">/ %s</span>%s`, usedText, wholeText, meter(used, 0, whole)), number: used}
}

// fact is a line of [page.facts]. It is left out if its cell is blank or has nothing.
type fact struct {
	name  string
	value cell
}

func (p page) facts(facts ...fact) {
	p.add(`<dl class="facts">`)
	for _, f := range facts {
		if f.value != blank && f.value.markup != "" {
			p.add(`<div><dt>%s<dd>%s</div>`, f.name, f.value.markup)
		}
	}
	p.add(`</dl>`)
}

// card is one large figure.
func card(title, figure, beside string, picture markup, below string) markup {
	return fill(`<div class="card"><h2>%s</h2><p><b>%s</b> %s</p>%s<p class="faint">%s</p></div>`, title, figure, beside, picture, below)
}

// callout is a sentence that must not be missed.
func (p page) callout(tone, summary, detail string) {
	p.add(`<div class="callout %s"><b>%s</b> <span class="prose">%s</span></div>`, tone, summary, detail)
}

func fineSpan(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", max(d, 0).Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	default:
		return span(d)
	}
}

// sentence capitalises one of Bobbin's own phrases.
func sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}

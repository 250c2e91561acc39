package web

import (
	"fmt"
	"strconv"
	"strings"

	"bobbin/adapters/control"
)

// exposition writes Prometheus's text format. Its client library would cost every Bobbin process memory and start-up time.
type exposition struct {
	strings.Builder
	// name is that of the family being written.
	name string
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// family is a counter if its name ends in _total, and else a gauge.
func (e *exposition) family(name, help string) {
	kind := "gauge"
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	e.begin(name, kind, help)
}

func (e *exposition) begin(name, kind, help string) {
	e.name = name
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

// sample takes labels as names and values in turn. The value is a number or a bool.
func (e *exposition) sample(value any, labels ...string) { e.line(e.name, value, labels...) }

func (e *exposition) line(name string, value any, labels ...string) {
	e.WriteString(name)
	separator := "{"
	for i := 0; i < len(labels); i, separator = i+2, "," {
		fmt.Fprintf(e, `%s%s="%s"`, separator, labels[i], labelEscaper.Replace(strings.ToValidUTF8(labels[i+1], "?")))
	}
	if len(labels) > 0 {
		e.WriteString("}")
	}
	if yes, is := value.(bool); is {
		value = 0
		if yes {
			value = 1
		}
	}
	fmt.Fprintf(e, " %v\n", value)
}

func (e *exposition) single(name, help string, value any) {
	e.family(name, help)
	e.sample(value)
}

func (e *exposition) histogram(name, help string, t control.Timing) {
	e.begin(name, "histogram", help)
	for i, bound := range control.TimingBounds() {
		e.line(name+"_bucket", t.Within[i], "le", strconv.FormatFloat(bound.Seconds(), 'g', -1, 64))
	}
	e.line(name+"_bucket", t.Count, "le", "+Inf")
	e.line(name+"_sum", t.Total.Seconds())
	e.line(name+"_count", t.Count)
}

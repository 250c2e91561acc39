package web

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bobbin/adapters/control"
	"bobbin/domain"
)

var update = flag.Bool("update", false, "write the table of docs/reference/metrics.md again")

var (
	familyHead = regexp.MustCompile(`^(\w+) (.*)\n# TYPE \w+ (\w+)\n(.*)`)
	labelName  = regexp.MustCompile(`[{,](\w+)="`)
)

func TestTheManualListsEachMetric(t *testing.T) {
	const file, rule = "../../docs/reference/metrics.md", "|---|---|---|---|\n"
	r := startWithGPUs(t, fixedGauges{})
	r.change(func(report *control.Report) { // so that each family has a sample, which shows its labels
		report.Inventory.Disks = []domain.DiskInfo{{Dir: "/data"}}
		report.Vitals.Space = map[domain.DiskNumber]domain.Space{1: {}}
		report.Inventory.Counts.Uploads = []domain.UploadCount{{}}
	})
	page, err := os.ReadFile(file)
	must(t, err)
	want, _, _ := strings.Cut(string(page), rule)
	want += rule
	for _, family := range strings.Split(r.get("/metrics").want(200).body, "# HELP ")[1:] {
		head := familyHead.FindStringSubmatch(family)
		var labels []string
		for _, label := range labelName.FindAllStringSubmatch(head[4], -1) {
			labels = append(labels, "`"+label[1]+"`")
		}
		labels = slices.DeleteFunc(labels, func(label string) bool { return label == "`le`" })
		want += fmt.Sprintf("| `%s` | %s | %s | %s |\n", head[1], head[3], strings.Join(labels, ", "), strings.TrimSuffix(head[2], "."))
	}
	if *update {
		must(t, os.WriteFile(file, []byte(want), 0o644))
	} else if string(page) != want {
		t.Errorf("%s is out of date; run .ci/task traces", file)
	}
}

package aggregator

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"bobbin/domain"
)

// Layout is where a release of Hadoop looks for an application's logs, beneath its submitter's directory.
type Layout string

// The layouts, with their directories under Hadoop's defaults.
const (
	// Plain is logs/APP, until 3.1.2 and in 3.2.0.
	Plain Layout = "plain"
	// ByFormat is logs-tfile/APP, from 3.1.3 and 3.2.1.
	ByFormat Layout = "by-format"
	// Buckets is bucket-logs-tfile/NNNN/APP, from 3.3.0.
	Buckets Layout = "buckets"
)

const bucketCount = 10_000

// Location is a root of all logs, and the name that the layouts give a directory of each user's.
type Location struct {
	// Root is a path on the default file system, or a URL.
	Root, Suffix string
}

// layoutOf goes by the Apache release that a version starts with. Vendors append their own numbers, as in 3.2.1-amzn-3.
func layoutOf(version string) Layout {
	release := make([]int, 3)
	read, _ := fmt.Sscanf(version, "%d.%d.%d", &release[0], &release[1], &release[2])
	isFrom := func(first ...int) bool { return slices.Compare(release, first) >= 0 }
	switch {
	case read < 2, isFrom(3, 3, 0):
		return Buckets
	case isFrom(3, 2, 1), isFrom(3, 1, 3) && !isFrom(3, 2, 0):
		return ByFormat
	default:
		return Plain
	}
}

func (o Options) layoutFor(managerVersion string) Layout {
	return cmp.Or(o.Layout, layoutOf(managerVersion))
}

func (o Options) locationIn(layout Layout) Location {
	if layout == Plain {
		return o.Plain
	}
	return Location{Root: o.Root, Suffix: o.Suffix}
}

// appDir is relative to the submitter's directory.
func (l Layout) appDir(suffix string, app domain.AppID) string {
	if l == Buckets {
		return path.Join("bucket-"+suffix, fmt.Sprintf("%04d", app.Seq%bucketCount), app.String())
	}
	return path.Join(suffix, app.String())
}

// nodeName begins the names of this node's files.
func (o Options) nodeName() string { return strings.ReplaceAll(o.Node, ":", "_") }

// ownNames matches the names of this node's files.
func (o Options) ownNames() *regexp.Regexp {
	return regexp.MustCompile("^" + regexp.QuoteMeta(o.nodeName()) + `(_\d+)?$`)
}

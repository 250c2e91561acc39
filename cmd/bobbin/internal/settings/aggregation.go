package settings

import (
	"cmp"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/adapters/aggregator"
	"bobbin/domain"
	"bobbin/ports"
)

const (
	aggregation     = "yarn.log-aggregation."
	nodeAggregation = nm + "log-aggregation."
	tfileController = "org.apache.hadoop.yarn.logaggregation.filecontroller.tfile.LogAggregationTFileController"
)

// readAggregation needs the node's account. It leaves out the node's id, whose port the kernel may yet choose.
func (r *reader) readAggregation() {
	if !r.Bool("yarn.log-aggregation-enable") {
		return
	}
	rules := domain.AggregationRules{
		Enabled: true, RollEvery: r.rollInterval(), KeepLocal: !r.Bool(aggregation + "enable-local-cleanup"),
		Policy:   domain.LogPolicy{Class: r.String(nodeAggregation + "policy.class"), Parameters: r.String(nodeAggregation + "policy.parameters")},
		Remember: time.Duration(r.positiveOr("yarn.log-aggregation-status.time-out.ms", 600_000)) * time.Millisecond,
	}
	if !rules.Policy.Known() {
		r.advise("every container's logs are saved, since Bobbin cannot run the Java class "+rules.Policy.Class,
			"Name one of Hadoop's own policies in "+nodeAggregation+"policy.class.")
		rules.Policy.Class = ""
	}
	format, layout := r.logFormat(), r.logLayout()
	plain := aggregator.Location{Root: r.String(nm + "remote-app-log-dir"), Suffix: r.String(nm + "remote-app-log-dir-suffix")}
	rootKey := aggregation + format + ".remote-app-log-dir"
	if r.String(rootKey) == "" || layout == aggregator.Plain {
		rootKey = nm + "remote-app-log-dir"
	}
	options := aggregator.Options{
		FileSystems: r.fileSystems(), Root: r.String(rootKey), User: r.node.Host.HadoopUser(), Group: r.logGroup(),
		Suffix: cmp.Or(r.String(aggregation+format+".remote-app-log-dir-suffix"), plain.Suffix+"-"+strings.ToLower(format)),
		Layout: layout, Plain: plain,
		Compress: r.logCompression(), Rolling: rules.RollEvery > 0,
		MaxFiles: r.positiveOr(nodeAggregation+"num-log-files-per-app", 30),
		Stall:    r.duration("bobbin.log-aggregation.stall-ms", time.Millisecond),
	}
	if err := options.Check(); err != nil {
		r.RejectWith(rootKey, "cannot take logs: "+err.Error(),
			"Name a directory on HDFS, or on a file system that all nodes mount, in "+rootKey+". Or set yarn.log-aggregation-enable to false.")
	}
	r.node.Workers[ports.LaneLogs] = r.positiveOr(nm+"logaggregation.threadpool-size-max", 100)
	r.node.Aggregator, r.node.Core.Aggregation = options, rules
}

// positiveOr follows Hadoop, which takes zero or less for its default.
func (r *reader) positiveOr(key string, otherwise int) int {
	if n := r.between(key, -1<<31, 1<<31-1); n > 0 {
		return int(n)
	}
	return otherwise
}

func (r *reader) rollInterval() time.Duration {
	const key = nodeAggregation + "roll-monitoring-interval-seconds"
	interval, least := r.Duration(key, time.Second), r.Duration(key+".min", time.Second)
	if interval > 0 && interval < least && !r.Bool(nodeAggregation+"debug-enabled") {
		r.notice("logs roll every " + least.String() + ", which is the least that " + key + ".min allows")
		return least
	}
	return max(interval, 0)
}

// logFormat returns the site's name for TFile.
func (r *reader) logFormat() string {
	const key = aggregation + "file-formats"
	formats := r.List(key)
	at := slices.IndexFunc(formats, func(format string) bool {
		return r.String(aggregation+"file-controller."+format+".class") == tfileController
	})
	if at < 0 {
		r.RejectWith(key, "must list TFile: Bobbin writes no other format", "Add TFile to "+key+", first, on all nodes and clients.")
		return "TFile"
	}
	if at > 0 {
		r.notice("Bobbin writes logs as " + formats[at] + ", and Hadoop's nodes as " + formats[0] +
			"; \"yarn logs\" reads only one format for an application, so put " + formats[at] + " first in " + key + " on all nodes")
	}
	return formats[at]
}

// logLayout returns none where the ResourceManager's version is to decide.
func (r *reader) logLayout() aggregator.Layout {
	const key = "bobbin.log-aggregation.layout"
	switch layout := aggregator.Layout(r.String(key)); layout {
	case aggregator.Plain, aggregator.ByFormat, aggregator.Buckets:
		return layout
	case "", "auto":
	default:
		r.Reject(key, "must be auto, plain, by-format or buckets")
	}
	return ""
}

func (r *reader) logCompression() bool {
	const key = nodeAggregation + "compression-type"
	kind := r.String(key)
	switch kind {
	case "none", "gz":
	case "lzo": // a file names its own compression, so readers need not know
		r.advise("logs are compressed with gz, since Bobbin lacks lzo", "Set "+key+" to gz.")
	default:
		r.Reject(key, "must be none or gz")
	}
	return kind != "none"
}

// logGroup is for a root that the node has to make. History servers read by it.
func (r *reader) logGroup() string {
	name := r.String(nm + "remote-app-log-dir.groupname")
	if name != "" {
		return name
	}
	if group, err := user.LookupGroupId(strconv.FormatUint(uint64(r.node.Host.Node.GID), 10)); err == nil {
		return group.Name
	}
	return ""
}

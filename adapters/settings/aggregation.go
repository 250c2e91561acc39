package settings

import (
	"cmp"
	"os/user"
	"strconv"
	"strings"
	"time"

	"bobbin/adapters/aggregator"
	"bobbin/adapters/settings/keys"
	"bobbin/domain"
	"bobbin/ports"
)

// readAggregation needs the node's account. It leaves out the node's id, whose port the kernel may yet choose.
func (r *reader) readAggregation() {
	if !keys.Aggregate.In(r) {
		if keys.DeleteLargeLogs.In(r) {
			r.node.Core.LargeLogs = max(keys.LargeLogs.In(r), 1)
		}
		return
	}
	rules := domain.AggregationRules{
		Enabled: true, RollEvery: r.rollInterval(), KeepLocal: !keys.CleanLocalLogs.In(r),
		Policy:   domain.LogPolicy{Class: keys.LogPolicy.In(r), Parameters: keys.LogPolicyParameters.In(r)},
		Remember: time.Duration(keys.LogStatusMillis.In(r)) * time.Millisecond,
	}
	if !rules.Policy.Known() {
		r.advise("every container's logs are saved, since Bobbin cannot run the Java class "+rules.Policy.Class,
			"Name one of Hadoop's own policies in "+keys.LogPolicy.Name+".")
		rules.Policy.Class = ""
	}
	format, kind := r.logFormat()
	layout := r.logLayout()
	plain := aggregator.Location{Root: keys.LogRoot.In(r), Suffix: keys.LogSuffix.In(r)}
	root := keys.FormatRoot.For(format)
	if !root.IsSet(r) || layout == aggregator.Plain {
		root = keys.LogRoot
	}
	options := aggregator.Options{
		FileSystems: r.fileSystemsFor(root.In(r), plain.Root), Root: root.In(r), User: r.node.Host.HadoopUser(), Group: r.logGroup(),
		Suffix: cmp.Or(keys.FormatSuffix.For(format).In(r), plain.Suffix+"-"+strings.ToLower(format)),
		Format: kind, Layout: layout, Plain: plain,
		Compress: r.logCompression(), Rolling: rules.RollEvery > 0,
		MaxFiles: int(keys.MaxLogFiles.In(r)),
		Stall:    keys.LogStall.In(r),
	}
	if err := options.Check(); err != nil {
		r.RejectWith(root.Name, "cannot take logs: "+err.Error(),
			"Name a directory on HDFS, in an object store that the node has credentials for, or on a file system that all nodes mount, in "+root.Name+". Or set yarn.log-aggregation-enable to false.")
	}
	if r.lacksStoreSecrets && len(r.inStores(options.Root)) > 0 { // a supervisor tries again, whereas a node that ran would save no log
		r.RejectWith(root.Name, "may need a key from a credential provider that cannot be read", providerRemedy)
	}
	r.node.Finished.Keep = forEver
	if saved := keys.SavedRetention.In(r); saved > 0 {
		r.node.Finished.Keep = min(saved, forEver)
	}
	r.node.Workers[ports.LaneLogs] = int(keys.LogThreads.In(r))
	r.node.Aggregator, r.node.Core.Aggregation = options, rules
}

func (r *reader) rollInterval() time.Duration {
	interval, least := keys.RollEvery.In(r), keys.LeastRoll.In(r)
	if interval > 0 && interval < least && !keys.DebugRolling.In(r) {
		r.notice("logs roll every " + least.String() + ", which is the least that " + keys.LeastRoll.Name + " allows")
		return least
	}
	return max(interval, 0)
}

// logFormat returns the site's name for its first format. Readers take one format for an application, so all nodes must write the same.
func (r *reader) logFormat() (name string, _ aggregator.Format) {
	const indexedClass = "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController"
	name = append(keys.LogFormats.In(r), keys.LogFormats.Default)[0]
	switch key := keys.FormatClass.For(name); key.In(r) {
	case keys.TFileClass.Default:
	case indexedClass:
		return name, aggregator.Indexed
	default:
		r.RejectWith(key.Name, "must be the class of one of Hadoop's two formats, since "+name+" is the first in "+keys.LogFormats.Name,
			"Set "+key.Name+" to "+indexedClass+", or put TFile first in "+keys.LogFormats.Name+" on all nodes.")
	}
	return name, aggregator.TFile
}

// logLayout returns none where the ResourceManager's version is to decide.
func (r *reader) logLayout() aggregator.Layout {
	if layout := keys.LogLayout.In(r); layout != "auto" {
		return aggregator.Layout(layout)
	}
	return ""
}

func (r *reader) logCompression() bool {
	kind := keys.LogCompression.In(r)
	switch kind {
	case "none", "gz":
	case "lzo": // a file names its own compression, so readers need not know
		r.advise("logs are compressed with gz, since Bobbin lacks lzo", "Set "+keys.LogCompression.Name+" to gz.")
	default:
		r.Reject(keys.LogCompression.Name, "must be none or gz")
	}
	return kind != "none"
}

// logGroup is for a root that the node has to make. History servers read by it.
func (r *reader) logGroup() string {
	name := keys.LogGroup.In(r)
	if name != "" {
		return name
	}
	if group, err := user.LookupGroupId(strconv.FormatUint(uint64(r.node.Host.Node.GID), 10)); err == nil {
		return group.Name
	}
	return ""
}

package settings

import (
	"slices"
	"strings"

	"bobbin/adapters/linux"
	"bobbin/adapters/siteconf"
)

const (
	network        = nm + "resource.network."
	networkHandler = network + "handler"
	taggingEnabled = nm + "network-tagging-handler.enabled"
	shapingEnabled = network + "enabled"
	tagsBy         = "bobbin.tags.by"

	handlerPackage = "org.apache.hadoop.yarn.server.nodemanager.containermanager.linux.resources."
	taggingHandler = "NetworkPacketTaggingHandlerImpl"
	shapingHandler = "TrafficControlBandwidthHandlerImpl"
)

// Tagging returns as much of a host's configuration as finding its tags needs, whether or not tagging is on.
func Tagging(config *siteconf.Config) (linux.Config, error) {
	r := &reader{Config: config}
	return linux.Config{CgroupRoot: r.String("bobbin.cgroup.root"), Tagging: r.tagging()}, config.Err()
}

// readNetwork needs the accounts.
func (r *reader) readNetwork() {
	host := &r.node.Host
	if r.wantsHandler(shapingHandler, shapingEnabled) {
		host.Shaping = r.shaping()
	}
	if !r.wantsHandler(taggingHandler, taggingEnabled) {
		return
	}
	host.Tagging, r.node.Core.Tagging = r.tagging(), true
	if host.LocalUser != nil {
		r.advise("containers share an account, so one can take over another's processes and send with its tag; pool users cannot", useThePool)
	} else if host.AsSubmitter {
		r.advise("containers can have the host's services, such as cron, start untagged processes for them; pool users cannot", useThePool)
	}
}

// wantsHandler reads the design's key, which names handlers, and the switch that Hadoop shipped for one. They must agree.
func (r *reader) wantsHandler(handler, enabled string) bool {
	named := r.List(networkHandler)
	if len(named) == 0 {
		return r.Bool(enabled)
	}
	for i := range named {
		if named[i] = strings.TrimPrefix(named[i], handlerPackage); named[i] != taggingHandler && named[i] != shapingHandler {
			r.Reject(networkHandler, "can name only "+taggingHandler+" and "+shapingHandler)
		}
	}
	wanted := slices.Contains(named, handler)
	if r.Given(enabled) && r.Bool(enabled) != wanted {
		r.Reject(enabled, "contradicts "+networkHandler+" about the "+handler+"; set only one of them")
	}
	return wanted
}

func (r *reader) tagging() linux.Tagging {
	by := linux.TagMechanism(strings.ToLower(r.String(tagsBy)))
	if !slices.Contains([]linux.TagMechanism{"", linux.TagByAny, linux.TagByClassID, linux.TagByPath}, by) {
		r.Reject(tagsBy, "must be auto, classid or path")
	}
	return linux.Tagging{File: r.tagFile(), By: by}
}

func (r *reader) shaping() linux.Shaping {
	const (
		fastest = 10_000_000
		// Hadoop promises each container this part of the whole, however many there are.
		shares = 50
		share  = network + "outbound-bandwidth-yarn-mbit"
	)
	s := linux.Shaping{
		Interface: r.String(network + "interface"), Total: r.between(network+"outbound-bandwidth-mbit", 1, fastest),
		Strict: r.Bool(nm + "linux-container-executor.cgroups.strict-resource-usage"),
	}
	if s.Interface == "" {
		r.Reject(network+"interface", "must name a network interface")
	}
	if s.Containers = s.Total; r.String(share) != "" {
		s.Containers = r.between(share, 1, fastest)
	}
	if s.Containers > s.Total {
		r.Reject(share, "cannot be more than "+network+"outbound-bandwidth-mbit")
	}
	s.Each = (s.Containers + shares - 1) / shares
	return s
}

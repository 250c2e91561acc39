package settings

import (
	"slices"
	"strings"

	"bobbin/adapters/linux"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
)

const (
	handlerPackage = "org.apache.hadoop.yarn.server.nodemanager.containermanager.linux.resources."
	taggingHandler = "NetworkPacketTaggingHandlerImpl"
	shapingHandler = "TrafficControlBandwidthHandlerImpl"
)

// Tagging returns as much of a host's configuration as finding its tags needs, whether or not tagging is on.
func Tagging(config *siteconf.Config) (linux.Config, error) {
	r := &reader{Config: config}
	return linux.Config{CgroupRoot: keys.CgroupRoot.In(r), Tagging: r.tagging()}, config.Err()
}

// readNetwork needs the accounts.
func (r *reader) readNetwork() {
	host := &r.node.Host
	host.Loopback = linux.Loopback{Private: keys.PrivateLoopback.In(r), Required: keys.PrivateLoopback.IsGiven(r)}
	if r.wantsHandler(shapingHandler, keys.Shaping) {
		host.Shaping = r.shaping()
	}
	if !r.wantsHandler(taggingHandler, keys.Tagging) {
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
func (r *reader) wantsHandler(handler string, enabled keys.Setting[bool]) bool {
	named := keys.NetworkHandlers.In(r)
	if len(named) == 0 {
		return enabled.In(r)
	}
	for i := range named {
		if named[i] = strings.TrimPrefix(named[i], handlerPackage); named[i] != taggingHandler && named[i] != shapingHandler {
			r.Reject(keys.NetworkHandlers.Name, "can name only "+taggingHandler+" and "+shapingHandler)
		}
	}
	wanted := slices.Contains(named, handler)
	if enabled.IsGiven(r) && enabled.In(r) != wanted {
		r.Reject(enabled.Name, "contradicts "+keys.NetworkHandlers.Name+" about the "+handler+"; set only one of them")
	}
	return wanted
}

func (r *reader) tagging() linux.Tagging {
	by := linux.TagMechanism(keys.TagsBy.In(r))
	return linux.Tagging{File: r.tagFile(), By: by}
}

func (r *reader) shaping() linux.Shaping {
	// Hadoop promises each container this part of the whole, however many there are.
	const shares = 50
	s := linux.Shaping{
		Interface: keys.Interface.In(r), Total: keys.TotalMbit.In(r),
		Strict: keys.StrictUsage.In(r),
	}
	if s.Interface == "" {
		r.Reject(keys.Interface.Name, "must name a network interface")
	}
	if s.Containers = s.Total; keys.ContainersMbit.IsSet(r) {
		s.Containers = keys.ContainersMbit.In(r)
	}
	if s.Containers > s.Total {
		r.Reject(keys.ContainersMbit.Name, "cannot be more than "+keys.TotalMbit.Name)
	}
	s.Each = (s.Containers + shares - 1) / shares
	return s
}

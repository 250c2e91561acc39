package settings

import (
	"cmp"
	"strings"
	"time"

	"bobbin/domain"
)

func (r *reader) readLabels() {
	labels := &r.node.Core.Labels
	if key := nm + "node-labels.provider.configured-node-partition"; r.labelSource("node-labels", domain.ProbePartition) {
		labels.Partition = new(r.String(key))
		if err := domain.CheckPartition(*labels.Partition); err != nil {
			r.Reject(key, err.Error())
		}
	}
	if key := nm + "node-attributes.provider.configured-node-attributes"; r.labelSource("node-attributes", domain.ProbeAttributes) {
		attributes, err := domain.ParseAttributes(strings.FieldsFunc(r.String(key), func(c rune) bool { return c == ':' }))
		if labels.Attributes = &attributes; err != nil {
			r.Reject(key, err.Error())
		}
	}
}

// labelSource reports whether one kind of label comes from the settings. If a script gives it, it adds that.
func (r *reader) labelSource(kind string, probe domain.ProbeKind) bool {
	core, key := &r.node.Core, nm+kind+".provider"
	provider := strings.ToLower(r.String(key))
	if provider == "" {
		return false
	}
	if repeat := r.duration(nm+kind+".resync-interval-ms", time.Millisecond); repeat > 0 {
		core.RepeatLabels = min(cmp.Or(core.RepeatLabels, repeat), repeat)
	}
	switch class := provider[strings.LastIndexByte(provider, '.')+1:]; {
	case provider == "config" || class == "configurationnodelabelsprovider" || class == "configurationnodeattributesprovider":
		return true
	case provider == "script" || class == "scriptbasednodelabelsprovider" || class == "scriptbasednodeattributesprovider":
		core.Probes = append(core.Probes, domain.Probe{
			Kind: probe, First: true, Every: max(r.Duration(key+".fetch-interval-ms", time.Millisecond), 0),
			Script: r.script(key+".script.", r.timeout(key+".fetch-timeout-ms")),
		})
	default:
		r.Reject(key, "must be config or script, since Bobbin loads no Java class")
	}
	return false
}

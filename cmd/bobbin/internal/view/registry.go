package view

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"bobbin/domain/registry"
	"bobbin/ports/registrar"
)

// Names is a list, with one on each line.
type Names []string

// MarshalJSON implements [json.Marshaler].
func (n Names) MarshalJSON() ([]byte, error) { return json.Marshal(append([]string{}, n...)) }

func (n Names) render(p *page) {
	for _, name := range n {
		p.line("%s", name)
	}
}

// Record is a service's.
type Record struct{ registry.Record }

func (r Record) render(p *page) {
	var facts, endpoints [][]string
	if r.Description != "" {
		facts = append(facts, []string{"description:", r.Description})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Attributes)) {
		facts = append(facts, []string{name + ":", r.Attributes[name]})
	}
	for i, e := range slices.Concat(r.External, r.Internal) {
		scope := "internal"
		if i < len(r.External) {
			scope = "external"
		}
		endpoints = append(endpoints, []string{scope, e.API, e.ProtocolType, e.AddressType, strings.Join(each(e.Addresses, addressText), ", ")})
	}
	p.table(facts)
	if len(facts) > 0 {
		p.line("")
	}
	p.table(append([][]string{{"SCOPE", "API", "PROTOCOL", "TYPE", "ADDRESSES"}}, endpoints...))
}

func addressText(address map[string]string) string {
	return strings.Join(each(slices.Sorted(maps.Keys(address)), func(name string) string { return name + ":" + address[name] }), " ")
}

// Grant is a digest identity.
type Grant struct {
	ID       string `json:"id"`
	Password string `json:"password"`
}

func (g Grant) render(p *page) {
	const key = "hadoop.registry.client.auth"
	p.line("%s=digest", key)
	p.line("%s.id=%s", key, g.ID)
	p.line("%s.password=%s", key, g.Password)
}

// Findings are an audit's.
type Findings []registrar.Finding

func (f Findings) render(p *page) {
	if len(f) == 0 {
		p.line("Every node's ACL keeps the rules.")
	}
	p.table(each(f, func(finding registrar.Finding) []string { return []string{string(finding.Path), finding.Problem} }))
}

// Purge is the outcome of one pass.
type Purge struct {
	registrar.PurgeReport
	DryRun bool `json:"dry_run"`
}

// MarshalJSON leaves no list null.
func (v Purge) MarshalJSON() ([]byte, error) {
	type plain Purge
	v.Purged, v.Skipped = append([]registry.Path{}, v.Purged...), append([]registrar.Finding{}, v.Skipped...)
	return json.Marshal(plain(v))
}

func (v Purge) render(p *page) {
	verb := "purged"
	if v.DryRun {
		verb = "would purge"
	}
	for _, path := range v.Purged {
		p.line("%s %s", verb, path)
	}
	for _, finding := range v.Skipped {
		p.line("skipped %s: %s", finding.Path, finding.Problem)
	}
	p.line("%s %d of %d records", verb, len(v.Purged), v.Records)
}

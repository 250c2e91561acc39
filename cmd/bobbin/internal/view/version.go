package view

// Version is a binary's.
type Version struct {
	Version string `json:"version"`
	// NodeManager is what it tells a ResourceManager.
	NodeManager string `json:"node_manager_version"`
	Go          string `json:"go"`
	Platform    string `json:"platform"`
}

func (v Version) render(p *page) {
	p.line("bobbin %s", v.Version)
	p.line("built with %s for %s; joins a cluster as NodeManager %s", v.Go, v.Platform, v.NodeManager)
}

package linux

// SettleName returns the host for the node's id: that of the configuration, unless containers of the last run
// are to be recovered. Their tokens and the ResourceManager know only that run's, which is taken to be
// unrecorded if it left no record. It must be called before the node is started.
func (w *Warden) SettleName(unrecorded string) (string, error) {
	return w.warden.SettleName(unrecorded)
}

package warden

import (
	"encoding/json"
	"maps"
	"slices"
)

// metadataRecord lets a container that a restart finds unlaunched have its variables before the JVM is up.
const metadataRecord = "services"

// KeepMetadata takes what Java services tell containers.
func (w *Warden) KeepMetadata(metadata map[string][]byte) error {
	w.javaMetadata.Store(&metadata)
	content, err := json.Marshal(metadata)
	if err != nil {
		return err
	}
	return w.records.Replace(metadataRecord, content, 0o600)
}

func (w *Warden) loadMetadata() error {
	metadata := map[string][]byte{}
	if content, err := w.records.Read(metadataRecord, w.self().UID); err == nil {
		_ = json.Unmarshal(content, &metadata) // the JVM will tell again
	}
	maps.DeleteFunc(metadata, func(name string, _ []byte) bool { return !slices.Contains(w.grant.JavaServices, name) })
	w.javaMetadata.Store(&metadata)
	return nil
}

func (w *Warden) serviceMetadata() map[string][]byte {
	all := map[string][]byte{}
	maps.Copy(all, *w.javaMetadata.Load())
	maps.Copy(all, w.config.Environment.Services)
	return all
}

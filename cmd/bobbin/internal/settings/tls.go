package settings

import (
	"path/filepath"
	"slices"
	"time"

	"bobbin/adapters/pki"
)

// secretFile lets the node have a file read that its own account may not open, and returns its absolute path.
func (r *reader) secretFile(name string) string {
	path, _ := filepath.Abs(name) // without a working directory the reading fails, and says so
	r.node.Host.SecretFiles = append(r.node.Host.SecretFiles, path)
	return path
}

// tlsServer reads ssl-server.xml.
func (r *reader) tlsServer(needsClientCertificate func(ssl *reader) bool) *pki.Server {
	const prefix, protocols, defaultReload = "ssl.server.", "hadoop.ssl.enabled.protocols", 10 * time.Second
	file := r.String("hadoop.ssl.server.conf")
	ssl := &reader{Config: r.Resource(file)}
	store := func(kind string) pki.Store {
		location := prefix + kind + ".location"
		if ssl.String(location) == "" {
			ssl.Reject(location, "TLS needs it, in "+file)
			return pki.Store{}
		}
		password, _ := ssl.Lookup(prefix + kind + ".password")
		if password == "" {
			ssl.Reject(prefix+kind+".password", "TLS needs it, in "+file+"; credential providers are not supported")
		}
		return pki.Store{Path: r.secretFile(ssl.String(location)), Password: password}
	}
	server := &pki.Server{
		KeyStore: store("keystore"), Reload: defaultReload,
		Policy: pki.Policy{Include: ssl.List(prefix + "include.cipher.list"), Exclude: ssl.List(prefix + "exclude.cipher.list")},
	}
	server.KeyPassword, _ = ssl.Lookup(prefix + "keystore.keypassword")
	if needsClientCertificate(ssl) {
		server.TrustStore = store("truststore")
	}
	if key := prefix + "stores.reload.interval"; ssl.String(key) != "" {
		server.Reload = ssl.Duration(key, time.Millisecond)
	}
	if r.Given(protocols) { // the default would only keep out TLS 1.3
		server.Policy.Protocols = r.List(protocols)
	}
	if err := server.Policy.Check(); err != nil {
		r.Reject(protocols, "with the cipher lists of "+file+": "+err.Error())
	}
	if err := ssl.Err(); err != nil && !slices.ContainsFunc(r.faults, func(known error) bool { return known != nil && known.Error() == err.Error() }) {
		r.faults = append(r.faults, err)
	}
	return server
}

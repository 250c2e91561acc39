package settings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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
	const fileKey = "hadoop.ssl.server.conf"
	file := r.String(fileKey)
	ssl := &reader{Config: r.Resource(file)}
	if path := r.inConfDir(file); ssl.String(prefix+"keystore.location") == "" && r.Dir() != "" && isMissing(path) {
		r.fail(&FileError{
			Key: fileKey, Text: "TLS needs a key store's location and password, and there is no " + path,
			Remedy: "Write that file, with " + prefix + "keystore.location and .password, or name another in " + fileKey + ".",
		})
		return &pki.Server{}
	}
	store := func(kind string) pki.Store {
		location := prefix + kind + ".location"
		if ssl.String(location) == "" {
			ssl.RejectWith(location, "TLS needs it", "Set "+location+" in "+file+".")
			return pki.Store{}
		}
		password, _ := ssl.Lookup(prefix + kind + ".password")
		if password == "" {
			ssl.RejectWith(prefix+kind+".password", "TLS needs it, and credential providers are not supported",
				"Set "+prefix+kind+".password in "+file+", and let only root read that file.")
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
		r.RejectWith(protocols, "with the cipher lists of "+file+": "+err.Error(), "List TLSv1.2 or TLSv1.3 in "+protocols+", and leave a cipher for it in "+file+".")
	}
	r.fail(ssl.Err())
	return server
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

package settings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"bobbin/adapters/pki"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
)

// secretFile lets the node have a file read that its own account may not open, and returns its absolute path.
func (r *reader) secretFile(name string) string {
	path, _ := filepath.Abs(name) // without a working directory the reading fails, and says so
	r.node.Host.SecretFiles = append(r.node.Host.SecretFiles, path)
	return path
}

// tlsServer reads ssl-server.xml.
func (r *reader) tlsServer(needsClientCertificate func(ssl *siteconf.Config) bool) *pki.Server {
	file := keys.ServerFile.In(r)
	ssl := r.Resource(file)
	if path := r.inConfDir(file); !keys.KeyStore.IsSet(ssl) && r.Dir() != "" && isMissing(path) {
		r.fail(&FileError{
			Key: keys.ServerFile.Name, Text: "TLS needs a key store's location and password, and there is no " + path,
			Remedy: "Write that file, with " + keys.KeyStore.Name + " and .password, or name another in " + keys.ServerFile.Name + ".",
		})
		return &pki.Server{}
	}
	store := func(location, passwordKey keys.Setting[string]) pki.Store {
		if !location.IsSet(ssl) {
			ssl.RejectWith(location.Name, "TLS needs it", "Set "+location.Name+" in "+file+".")
			return pki.Store{}
		}
		password := r.password(ssl, passwordKey)
		if password == "" {
			ssl.RejectWith(passwordKey.Name, "TLS needs it"+r.notFound(ssl),
				"Add it to a credential store, with \"hadoop credential create\". Or set "+passwordKey.Name+" in "+file+", and let only root read that file.")
		}
		return pki.Store{Path: r.secretFile(location.In(ssl)), Password: password}
	}
	server := &pki.Server{
		KeyStore: store(keys.KeyStore, keys.KeyStorePassword),
		Policy:   pki.Policy{Include: keys.IncludeCiphers.In(ssl), Exclude: keys.ExcludeCiphers.In(ssl)},
	}
	server.KeyPassword = r.password(ssl, keys.KeyPassword)
	if needsClientCertificate(ssl) {
		server.TrustStore = store(keys.TrustStore, keys.TrustStorePassword)
	}
	server.Reload = keys.ReloadStores.In(ssl)
	if keys.Protocols.IsGiven(r) { // the default would only keep out TLS 1.3
		server.Policy.Protocols = keys.Protocols.In(r)
	}
	if err := server.Policy.Check(); err != nil {
		r.RejectWith(keys.Protocols.Name, "with the cipher lists of "+file+": "+err.Error(), "List TLSv1.2 or TLSv1.3 in "+keys.Protocols.Name+", and leave a cipher for it in "+file+".")
	}
	r.fail(ssl.Err())
	return server
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

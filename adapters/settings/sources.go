package settings

import (
	"encoding/pem"
	"maps"
	"net/url"
	"path/filepath"
	"strings"

	"bobbin/adapters/fetch"
	"bobbin/adapters/pki"
	"bobbin/adapters/settings/keys"
)

// fileSystemPrefixes begin the keys that say how to reach HDFS.
var fileSystemPrefixes = []string{
	"dfs.", "fs.viewfs.", "fs.hdfs.impl", "fs.webhdfs.impl", "fs.swebhdfs.impl", "fs.file.impl",
}

// plainFileSystems returns the settings of every client of HDFS.
func (r *reader) plainFileSystems() map[string]string {
	values := r.security(keys.NameNodePrincipal, keys.NameNodePattern)
	values[keys.DefaultFS.Name] = keys.DefaultFS.In(r)
	if keys.KeyProvider.IsSet(r) {
		values[keys.KeyProvider.Name] = keys.KeyProvider.In(r)
	}
	for _, prefix := range fileSystemPrefixes {
		maps.Copy(values, r.Prefixed(prefix))
	}
	return values
}

// sources returns the settings of downloads, but for those of object stores.
func (r *reader) sources() map[string]string {
	values := r.plainFileSystems()
	values[fetch.SchemesKey] = keys.Schemes.Text(r)
	maps.Copy(values, r.Prefixed(fetch.NameNodesKey))
	for _, listed := range keys.TrustedFileSystems.In(r) {
		if at, err := url.Parse(listed); err != nil || at.Host == "" || !strings.HasSuffix(at.Scheme, "hdfs") {
			r.Reject(keys.TrustedFileSystems.Name, "must list URLs such as hdfs://HOST:PORT")
		}
	}
	values = r.withAuthorities(values)
	schemes := keys.Schemes.In(r)
	if len(schemes) == 0 {
		r.Reject(keys.Schemes.Name, "needs a scheme")
	}
	for _, scheme := range schemes {
		if err := fetch.CheckScheme(scheme); err != nil {
			r.Reject(keys.Schemes.Name, err.Error())
		}
	}
	if file := keys.TrustedCertificates.In(r); file != "" {
		absolute, err := filepath.Abs(file)
		if err == nil {
			err = fetch.CheckCertificates(absolute)
		}
		if err != nil {
			r.Reject(keys.TrustedCertificates.Name, err.Error())
		}
		values[fetch.CertificatesKey] = absolute
	}
	return values
}

func (r *reader) withAuthorities(values map[string]string) map[string]string {
	if r.authorities == nil {
		r.authorities = new(r.hdfsAuthorities())
	}
	if *r.authorities != "" {
		values[fetch.AuthoritiesKey] = *r.authorities
	}
	return values
}

// hdfsAuthorities reads the truststore that a worker could not, if HDFS or its KMS serves HTTPS. Few jobs need it, so a bad one stops no node.
func (r *reader) hdfsAuthorities() (encoded string) {
	if !strings.Contains(strings.ToUpper(keys.HDFSPolicy.In(r)+keys.KeyProvider.In(r)), "HTTPS") {
		return ""
	}
	ssl := r.Resource(keys.ClientFile.In(r))
	location := keys.ClientTrust.In(ssl)
	if location == "" {
		return ""
	}
	password := r.password(ssl, keys.ClientTrustPassword)
	store, err := readRegular(location)
	var certificates [][]byte
	if err == nil {
		certificates, err = pki.Authorities(store, password)
	}
	if err != nil {
		r.notice("swebhdfs: and the KMS do without the truststore " + location + ": " + err.Error())
	}
	for _, certificate := range certificates {
		encoded += string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	}
	return encoded
}

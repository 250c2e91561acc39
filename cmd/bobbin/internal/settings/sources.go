package settings

import (
	"encoding/pem"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"bobbin/adapters/fetch"
	"bobbin/adapters/pki"
)

// fileSystemPrefixes begin the keys that say how to reach HDFS.
var fileSystemPrefixes = []string{
	"dfs.", "fs.viewfs.", "fs.hdfs.impl", "fs.webhdfs.impl", "fs.swebhdfs.impl", "fs.file.impl",
}

// fileSystems returns the settings of every client of HDFS.
func (r *reader) fileSystems() map[string]string {
	values := r.security("dfs.namenode.kerberos.principal")
	values["fs.defaultFS"] = r.String("fs.defaultFS")
	for _, prefix := range fileSystemPrefixes {
		maps.Copy(values, r.Prefixed(prefix))
	}
	return values
}

// awsVariables are those that Hadoop's S3 client reads. A worker has no environment of its own.
var awsVariables = []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}

// sources returns the settings of downloads. They may hold secrets.
func (r *reader) sources() map[string]string {
	values := r.fileSystems()
	values[fetch.SchemesKey] = r.String(fetch.SchemesKey)
	maps.Copy(values, r.Prefixed("fs.s3a."))
	maps.Copy(values, r.Prefixed(fetch.NameNodesKey))
	for _, listed := range r.List(fetch.NameNodesKey) {
		if at, err := url.Parse(listed); err != nil || at.Host == "" || !strings.HasSuffix(at.Scheme, "hdfs") {
			r.Reject(fetch.NameNodesKey, "must list URLs such as hdfs://HOST:PORT")
		}
	}
	if authorities := r.hdfsAuthorities(); authorities != "" {
		values[fetch.AuthoritiesKey] = authorities
	}
	for _, name := range awsVariables {
		if value, set := os.LookupEnv(name); set {
			values["env."+name] = value
		}
	}
	schemes := r.List(fetch.SchemesKey)
	if len(schemes) == 0 {
		r.Reject(fetch.SchemesKey, "needs a scheme")
	}
	for _, scheme := range schemes {
		if err := fetch.CheckScheme(scheme); err != nil {
			r.Reject(fetch.SchemesKey, err.Error())
		}
	}
	if file := r.String(fetch.CertificatesKey); file != "" {
		absolute, err := filepath.Abs(file)
		if err == nil {
			err = fetch.CheckCertificates(absolute)
		}
		if err != nil {
			r.Reject(fetch.CertificatesKey, err.Error())
		}
		values[fetch.CertificatesKey] = absolute
	}
	return values
}

// hdfsAuthorities reads the truststore that a worker could not, if HDFS serves HTTPS. Few jobs need it, so a bad one stops no node.
func (r *reader) hdfsAuthorities() (encoded string) {
	if !strings.Contains(strings.ToUpper(r.String("dfs.http.policy")), "HTTPS") {
		return ""
	}
	ssl := r.Resource(r.String("hadoop.ssl.client.conf"))
	location := ssl.String("ssl.client.truststore.location")
	if location == "" {
		return ""
	}
	password, _ := ssl.Lookup("ssl.client.truststore.password")
	store, err := readRegular(location)
	var certificates [][]byte
	if err == nil {
		certificates, err = pki.Authorities(store, password)
	}
	if err != nil {
		r.notice("swebhdfs: does without the truststore " + location + ": " + err.Error())
	}
	for _, certificate := range certificates {
		encoded += string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	}
	return encoded
}

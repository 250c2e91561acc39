package settings

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"bobbin/adapters/fetch"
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

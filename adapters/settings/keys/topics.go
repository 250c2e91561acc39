package keys

import (
	"strings"
)

// topic is a section of the reference page. A setting is declared by a method of its topic.
type topic struct {
	name     string
	declared []*Declaration
}

var topics []*topic

func newTopic(name string) *topic {
	t := &topic{name: name}
	topics = append(topics, t)
	return t
}

var (
	addresses     = newTopic("Addresses")
	manager       = newTopic("The ResourceManager")
	kerberos      = newTopic("Kerberos")
	passwords     = newTopic("Passwords")
	capacity      = newTopic("Capacity")
	directories   = newTopic("Directories")
	accounts      = newTopic("Accounts")
	executorFile  = newTopic("In container-executor.cfg")
	recovery      = newTopic("Recovery")
	containers    = newTopic("Containers")
	images        = newTopic("Images")
	limits        = newTopic("Limits")
	disks         = newTopic("Disks")
	healthScripts = newTopic("Health scripts")
	offer         = newTopic("What the node offers")
	gpus          = newTopic("GPUs")
	labels        = newTopic("Labels")
	queueing      = newTopic("Queueing and retries")
	logLimits     = newTopic("Limits on logs")
	caches        = newTopic("Caches")
	sharedCache   = newTopic("The shared cache")
	sources       = newTopic("Sources")
	hdfs          = newTopic("HDFS and mount tables")
	s3            = newTopic("S3")
	emr           = newTopic("S3 on Amazon EMR")
	google        = newTopic("Google Cloud Storage")
	azure         = newTopic("Azure Storage")
	logs          = newTopic("Logs")
	services      = newTopic("Auxiliary services")
	timeline      = newTopic("The timeline service")
	shuffle       = newTopic("MapReduce's shuffle")
	spark         = newTopic("Spark's shuffle")
	tez           = newTopic("Tez's shuffle")
	network       = newTopic("Network")
	groups        = newTopic("Groups")
	ldap          = newTopic("Groups from LDAP")
	web           = newTopic("The web server")
	tls           = newTopic("TLS")
	masterHTTPS   = newTopic("HTTPS for ApplicationMasters")
	registry      = newTopic("The registry")
	ownLog        = newTopic("The node's own log")
	checked       = newTopic("Read only to warn or to refuse")
)

// SiteDefaults returns the value of each key that has one before any site file is read.
func SiteDefaults() map[string]string {
	values := map[string]string{}
	for _, t := range topics {
		for _, d := range t.declared {
			if t != executorFile && d.Default != "" {
				values[d.Name] = d.Default
			}
		}
	}
	return values
}

// ExecutorDefaults returns each key of container-executor.cfg that Bobbin reads, with its default.
func ExecutorDefaults() map[string]string {
	values := map[string]string{}
	for _, d := range executorFile.declared {
		values[d.Name] = d.Default
	}
	return values
}

// HDFSKeys returns the keys for HDFS and mount tables that downloads and uploads act on.
func HDFSKeys() []string { return hdfs.names() }

// EMRKeys returns the keys of s3: URLs alone.
func EMRKeys() []string { return emr.names() }

// GoogleKeys returns the keys of gs: URLs.
func GoogleKeys() []string { return google.names() }

// AzureKeys returns the keys of all Azure accounts.
func AzureKeys() []string { return azure.names() }

func (t *topic) names() []string {
	names := make([]string, 0, len(t.declared))
	for _, d := range t.declared {
		names = append(names, d.Name)
	}
	return names
}

// S3Options returns the keys that a bucket can be told, without their prefix.
func S3Options() (options []string) {
	for _, d := range s3.declared {
		options = append(options, strings.TrimPrefix(d.Name, "fs.s3a."))
	}
	return options
}

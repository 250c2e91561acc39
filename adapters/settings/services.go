package settings

import (
	"cmp"
	"slices"
	"strings"

	"bobbin/adapters/pki"
	"bobbin/adapters/services/java"
	"bobbin/adapters/settings/keys"
	"bobbin/ports"
)

// Service is an auxiliary service that is built in.
type Service struct {
	// Name is the one that jobs know it by.
	Name string
	Kind ports.Service
	// PortKey is the setting that gives Port. If that is zero, the kernel chooses.
	PortKey string
	Port    int
	// TLS is nil without it.
	TLS *pki.Server
	// TLSKeys names its settings, unless they are those of ssl-server.xml.
	TLSKeys string

	// portRemedy, unless empty, says how to move it to a port of its own.
	portRemedy string
}

// builtIn has Bobbin's counterparts of Java services. Each is known by its class, under any name.
var builtIn = []struct {
	// usualName needs no class.
	usualName string
	// A class may be relocated, so it need only lie beneath pkg.
	pkg, class string
	read       func(r *reader, name string) Service
}{
	{MapReduceShuffle, "org.apache.hadoop.mapred.", "ShuffleHandler", (*reader).mapReduceShuffle},
	{"spark_shuffle", "org.apache.spark.network.yarn.", "YarnShuffleService", (*reader).sparkShuffle},
	{"tez_shuffle", "org.apache.tez.auxservices.", "ShuffleHandler", (*reader).tezShuffle},
}

// Cloudera builds the port of its second Spark service into that service's jar.
const clouderasSpark3, clouderasSpark3Port = "spark3_shuffle", 7447

func (r *reader) services() (all []Service, _ *java.Options) {
	var others []string
	for _, name := range keys.AuxServices.In(r) {
		if slices.Contains(r.node.Core.Services, name) || slices.Contains(others, name) {
			continue
		}
		read := r.readerOf(name)
		if read == nil {
			others = append(others, name)
			continue
		}
		service := read(r, name)
		if name == clouderasSpark3 && slices.ContainsFunc(all, func(other Service) bool { return other.Port == service.Port }) {
			service.Port = clouderasSpark3Port
		}
		r.checkPort(service, all)
		all = append(all, service)
		r.node.Core.Services = append(r.node.Core.Services, name)
	}
	return all, r.javaServices(others)
}

// readerOf returns nil for a service that is not built in.
func (r *reader) readerOf(name string) func(*reader, string) Service {
	class := keys.ServiceClass.For(name).In(r)
	for _, known := range builtIn {
		if class == "" && name == known.usualName || strings.Contains(class, known.pkg) && strings.HasSuffix(class, "."+known.class) {
			return known.read
		}
	}
	return nil
}

func (r *reader) checkPort(service Service, earlier []Service) {
	if service.Port == 0 && r.node.Core.Recover {
		r.Reject(service.PortKey, "needs a fixed port when recovery is on, since jobs keep the one that they were told")
	}
	for _, other := range earlier {
		if service.Port != 0 && service.Port == other.Port {
			r.RejectWith(cmp.Or(service.PortKey, keys.AuxServices.Name), "gives "+service.Name+" the port that "+other.Name+" has", service.portRemedy)
		}
	}
}

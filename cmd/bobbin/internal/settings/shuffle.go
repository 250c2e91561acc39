package settings

import (
	"net"
	"strconv"
	"strings"
	"time"

	"bobbin/adapters/pki"
	"bobbin/adapters/shuffle"
)

const auxServices = nm + "aux-services"

// Shuffle is the settings of mapreduce_shuffle.
type Shuffle struct {
	// Listen is the address to bind. If its port is zero, Options has none until then.
	Listen  string
	Options shuffle.Options
	// TLS is nil without it.
	TLS *pki.Server
}

// shuffle returns nil unless the service is on. It is bound where the RPC port is.
func (r *reader) shuffle(bindHost, algorithm string) *Shuffle {
	if !r.wantsShuffle() {
		return nil
	}
	r.node.Core.Services = []string{shuffle.Service}
	const prefix, defaultCacheMB = "mapreduce.shuffle.", 10
	s := &Shuffle{Options: shuffle.Options{
		Port: int(r.between(ShuffleEndpoint, 0, 65535)), Algorithm: algorithm,
		KeepAlive:       r.Bool(prefix + "connection-keep-alive.enable"),
		IdleTimeout:     r.Duration(prefix+"connection-keep-alive.timeout", time.Second),
		MaxConnections:  int(r.Int(prefix + "max.connections")),
		AvoidSendfile:   r.String(prefix+"transferTo.allowed") != "" && !r.Bool(prefix+"transferTo.allowed"),
		IndexCacheBytes: defaultCacheMB << 20,
	}}
	if key := "mapreduce.reduce.shuffle.indexcache.mb"; r.String(key) != "" {
		s.Options.IndexCacheBytes = r.between(key, 0, 1<<20) << 20
	}
	s.Listen = net.JoinHostPort(bindHost, strconv.Itoa(s.Options.Port))
	if s.Options.Port == 0 && r.node.Core.Recover {
		r.Reject(ShuffleEndpoint, "needs a fixed port when recovery is on, since reducers keep the one that they were told")
	}
	if r.Bool(prefix + "ssl.enabled") {
		s.TLS = r.tlsServer(func(ssl *reader) bool {
			const key = "hadoop.ssl.require.client.cert"
			if ssl.String(key) != "" {
				return ssl.Bool(key)
			}
			return r.Bool(key)
		})
	}
	return s
}

// wantsShuffle warns of all other auxiliary services. A container that asks for one is refused.
func (r *reader) wantsShuffle() (wanted bool) {
	for _, name := range r.List(auxServices) {
		if name == shuffle.Service {
			wanted = true
			continue
		}
		r.advise(r.Origin(auxServices)+": "+auxServices+" lists "+name+", which Bobbin lacks, so it refuses a container that asks for that service",
			insteadOf(name+" "+r.Aside().String(auxServices+"."+name+".class"))+" Then remove "+name+".")
	}
	return wanted
}

func insteadOf(service string) string {
	switch service = strings.ToLower(service); {
	case strings.Contains(service, "spark"):
		return "Give Spark spark.shuffle.service.enabled=false and spark.dynamicAllocation.shuffleTracking.enabled=true."
	case strings.Contains(service, "tez"):
		return "Give Tez tez.am.shuffle.auxiliary-service.id=" + shuffle.Service + "."
	case strings.Contains(service, "timeline"):
		return "Keep applications that write to Timeline Service v2 on Hadoop's NodeManagers, by a node label."
	default:
		return "Keep the jobs that need it on Hadoop's NodeManagers, by a node label."
	}
}

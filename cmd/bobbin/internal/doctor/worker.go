package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/linux"
	"bobbin/adapters/pki"
	"bobbin/adapters/settings"
)

const nm = "yarn.nodemanager."

func (p *checkup) siteFiles() []Finding {
	if _, err := os.Stat(filepath.Join(p.config.Dir(), "yarn-site.xml")); err == nil && p.config.Dir() != "" {
		return []Finding{sound(topicSettings, "read from %s", p.config.Dir())}
	}
	return []Finding{{
		Level: Warning, Topic: topicSettings, Text: "no yarn-site.xml has been read",
		Remedy: "Name Hadoop's configuration directory with --conf, since sudo drops HADOOP_CONF_DIR.",
	}}
}

// ports holds each until all have been tried, so that two keys with one port are found too.
func (p *checkup) ports() (findings []Finding) {
	var free []string
	for _, endpoint := range p.cluster.Endpoints() {
		if p.lacks(endpoint.Key) {
			continue
		}
		listener, err := net.Listen("tcp", endpoint.Address)
		if err == nil {
			defer listener.Close()
			free = append(free, endpoint.Address)
			continue
		}
		f := Finding{Level: Fault, Topic: "ports", Text: endpoint.Key + ": " + err.Error()}
		switch _, port, _ := net.SplitHostPort(endpoint.Address); {
		case errors.Is(err, syscall.EADDRINUSE):
			f.Remedy = fmt.Sprintf(`Stop what has the port, which "ss -ltnp sport = :%s" names, or give %s another.`, port, endpoint.Key)
		case errors.Is(err, syscall.EACCES):
			f.Remedy = "Run Bobbin as root, or give " + endpoint.Key + " a port above 1023."
		default:
			f.Remedy = "Give " + endpoint.Key + " a name or an address of this host, or set " + nm + "bind-host."
		}
		findings = append(findings, f)
	}
	if len(free) > 0 {
		findings = append(findings, sound("ports", "%s can be bound", strings.Join(free, ", ")))
	}
	return findings
}

// smallest returns the least memory that the scheduler gives a container.
func (p *checkup) smallest() int64 {
	const hadoopsDefault = 1024
	return max(cmp.Or(p.config.Int("yarn.scheduler.minimum-allocation-mb"), hadoopsDefault), 1)
}

// poolSize wants a uid for each container that the scheduler could place here, which by default it counts by memory alone.
func (p *checkup) poolSize() []Finding {
	const calculatorKey, dominant = "yarn.scheduler.capacity.resource-calculator", "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
	size, offer := int64(len(p.node.Host.Pool)), p.node.Core.Capacity
	slots, cores := offer.MemoryMB/p.smallest(), int64(offer.VCores)
	countsCores := cmp.Or(p.config.Resource("capacity-scheduler.xml").String(calculatorKey), p.config.String(calculatorKey)) == dominant
	if countsCores {
		slots = min(slots, cores)
	}
	if size == 0 || size >= slots || p.lacks("resource.", "pool") {
		return nil
	}
	remedy := fmt.Sprintf("Give the pool %d uids.", slots)
	if !countsCores && size >= cores {
		remedy += " Or have the scheduler count vcores: set " + calculatorKey + " to " + dominant + " in capacity-scheduler.xml, on the ResourceManager and here."
	}
	return []Finding{{
		Level: Warning, Topic: "pool", Remedy: remedy,
		Text: fmt.Sprintf("the scheduler may place %d containers here, and the pool has %d uids, so submitters may wait and be aborted", slots, size),
	}}
}

func (p *checkup) capacity() []Finding {
	offer, has := p.node.Core.Capacity, linux.NewMeter().Size()
	f := sound("capacity", "%d MiB and %d vcores", offer.MemoryMB, offer.VCores)
	switch {
	case p.lacks("resource."):
		return nil
	case offer.MemoryMB < p.smallest():
		f.Level, f.Text = Fault, fmt.Sprintf("the ResourceManager refuses a node with %d MiB, since its smallest container has %d", offer.MemoryMB, p.smallest())
		f.Remedy = fmt.Sprintf("Set %sresource.memory-mb to at least %d.", nm, p.smallest())
	case offer.MemoryMB > has.MemoryMB && has.MemoryMB > 0:
		f.Level, f.Text = Warning, fmt.Sprintf("the node offers %d MiB, and the host has %d", offer.MemoryMB, has.MemoryMB)
		f.Remedy = fmt.Sprintf("Set %sresource.memory-mb to at most %d.", nm, has.MemoryMB*4/5)
	}
	return []Finding{f}
}

// jobs looks for what lets the node start, and then fails its jobs.
func (p *checkup) jobs() (findings []Finding) {
	warn := func(text, remedy string) {
		findings = append(findings, Finding{Level: Warning, Topic: "jobs", Text: text, Remedy: remedy})
	}
	home := p.containerVariables()["JAVA_HOME"]
	if _, err := os.Stat(filepath.Join(home, "bin", "java")); home == "" {
		warn("containers would inherit no JAVA_HOME", "Set it in hadoop-env.sh or /etc/default/bobbin, and keep it in "+nm+"env-whitelist.")
	} else if err != nil {
		warn("containers' JAVA_HOME, "+home+", has no bin/java", "Point JAVA_HOME at a Java runtime.")
	}
	if p.cluster.ServiceMetadata()[settings.MapReduceShuffle] == nil && p.config.String("mapreduce.framework.name") == "yarn" && !p.lacks("aux-services") {
		warn("MapReduce runs on YARN, and this node has no shuffle, so its tasks fail here", "Set "+nm+"aux-services to mapreduce_shuffle.")
	}
	return findings
}

// stores opens the keys that the node's servers need.
func (p *checkup) stores(ctx context.Context) (findings []Finding) {
	servers := map[string]*pki.Server{"the web server": p.cluster.Web.TLS}
	elsewhere := map[string]string{}
	for _, service := range p.cluster.Services {
		servers[service.Name], elsewhere[service.Name] = service.TLS, service.TLSKeys
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if servers[name] == nil || p.lacks("ssl.") {
			continue
		}
		f := sound("TLS", "%s has its key", name)
		if _, err := servers[name].Config(ctx, readFile, func(error) {}); err != nil {
			where := cmp.Or(elsewhere[name], p.config.String("hadoop.ssl.server.conf"))
			f.Level, f.Text, f.Remedy = Fault, name+" has no key: "+err.Error(), "Correct the store's location or passwords, in "+where+"."
		}
		findings = append(findings, f)
	}
	if options := p.cluster.Web.SPNEGO; options != nil && !p.lacks("hadoop.http.authentication") {
		f := sound("Kerberos", "the web server has the keys of %s", options.Principal)
		acceptor, err := kerberos.NewAcceptor(*options, readFile)
		if err == nil {
			err = acceptor.Check(ctx)
		}
		if err != nil {
			f.Level, f.Text, f.Remedy = Fault, "the web server: "+err.Error(), keytabRemedy(*options, "hadoop.http.authentication.kerberos.")
		}
		findings = append(findings, f)
	}
	return findings
}

func keytabRemedy(options kerberos.Options, prefix string) string {
	return fmt.Sprintf(`Put the current AES keys of %s in %s, with kadmin's ktadd, or correct %[3]sprincipal or %[3]skeytab.`, options.Principal, options.Keytab, prefix)
}

package settings

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/siteconf"
	"bobbin/adapters/yarn"
)

const rm = "yarn.resourcemanager."

// Cluster is what a node needs to be part of one.
type Cluster struct {
	// Listen is the address to bind. If its port is zero, Identity has none until then.
	Listen   string
	Identity yarn.Identity
	// SpeltName is the node's host before it is made canonical.
	SpeltName  string
	Managers   []string
	Protection []string
	Algorithm  string
	Web        Web
	// Shuffle is nil unless it is on.
	Shuffle *Shuffle
	// Registry is nil unless the node takes part in keeping it.
	Registry *Registry
	// Kerberos is nil under simple authentication. Security is what the node demands of its ResourceManager.
	Kerberos *kerberos.Options
	Security map[string]string
}

// clusterStop is below the 30 seconds after which Kubernetes, the least patient supervisor, kills.
const clusterStop = 25 * time.Second

// Clustered returns the settings of "bobbin serve".
func Clustered(config *siteconf.Config) (Node, Cluster, error) {
	return newReader(config, os.Geteuid() == 0).clustered()
}

func (r *reader) clustered() (Node, Cluster, error) {
	core, host := &r.node.Core, &r.node.Host
	core.Capacity, core.StopTimeout = r.capacity(), clusterStop
	r.node.Host.Delegated = true
	core.Recover, core.Supervised = r.Bool(nm+"recovery.enabled"), r.Bool(nm+"recovery.supervised")
	core.KillOnResync = !r.Bool(rm + "work-preserving-recovery.enabled")
	host.StateDir, host.Recovers = r.stateDir(), core.Recover
	host.HadoopState = filepath.Join(filepath.Dir(host.StateDir), "yarn-nm-state")
	host.LocalDirs, host.LogDirs = r.dirs(nm+"local-dirs"), r.dirs(nm+"log-dirs")
	r.chooseAccounts()
	r.readLogin()
	r.checkUnsupported()
	r.readQueue()
	r.readHealth()
	r.readLabels()
	r.readSharedCache()
	r.readAggregation()
	r.checkManagersPolicy()
	cluster := r.cluster()
	node, err := r.result()
	node.Notices = append(node.Notices, r.misspellings()...)
	return node, cluster, err
}

// StateDir returns the directory in which "bobbin serve" keeps its state.
func StateDir(config *siteconf.Config) (string, error) {
	dir := (&reader{Config: config}).stateDir()
	return dir, config.Err()
}

// stateDir lies beside Hadoop's own state.
func (r *reader) stateDir() string { return filepath.Join(r.dirs(nm + "recovery.dir")[0], "bobbin") }

func (r *reader) cluster() Cluster {
	host, port := r.address(nm+"address", 0)
	web, httpPort := r.web()
	bindHost := cmp.Or(r.String(nm+"bind-host"), host)
	if port == 0 && r.node.Core.Recover {
		r.Reject(nm+"address", "needs a fixed port when recovery is on, since the port is part of the node's id")
	}
	cluster := Cluster{
		Listen:     net.JoinHostPort(bindHost, strconv.Itoa(port)),
		Identity:   yarn.Identity{Port: port, HTTPPort: httpPort},
		Managers:   r.managersAt(rm+"resource-tracker.address", 8031),
		Registry:   r.keeper(),
		Protection: r.levels("hadoop.rpc.protection"),
		Kerberos:   r.node.Host.Kerberos,
		Security:   r.security(yarn.ManagerPrincipalKey),
		Algorithm:  r.algorithm(),
		Web:        web,
	}
	cluster.Shuffle = r.shuffle(bindHost, cluster.Algorithm)
	cluster.Identity.Host, cluster.SpeltName = r.names(host)
	return cluster
}

func (r *reader) levels(key string) []string {
	levels := r.List(key)
	for _, level := range levels {
		if !slices.Contains([]string{"authentication", "integrity", "privacy"}, strings.ToLower(level)) {
			r.Reject(key, "can list only authentication, integrity and privacy")
		}
	}
	return levels
}

func (r *reader) algorithm() string {
	const key = "hadoop.security.secret-manager.key-generator.algorithm"
	if _, err := yarn.NewKeyring(r.String(key)); err != nil {
		r.Reject(key, err.Error())
	}
	return r.String(key)
}

// managersAt returns each ResourceManager's address for one of its services.
func (r *reader) managersAt(service string, defaultPort int) []string {
	keys := []string{service}
	if r.Bool(rm + "ha.enabled") {
		keys = nil
		for _, id := range r.List(rm + "ha.rm-ids") {
			key := service + "." + id
			if r.String(key) == "" {
				key = rm + "hostname." + id
			}
			if r.String(key) == "" {
				r.Reject(key, "must name that ResourceManager's host, unless "+service+"."+id+" is set")
				continue
			}
			keys = append(keys, key)
		}
		if len(keys) == 0 {
			r.Reject(rm+"ha.rm-ids", "must name the ResourceManagers when "+rm+"ha.enabled is true")
		}
	}
	var addresses []string
	for _, key := range keys {
		host, port := r.address(key, defaultPort)
		addresses = append(addresses, net.JoinHostPort(host, strconv.Itoa(port)))
	}
	return addresses
}

func (r *reader) address(key string, defaultPort int) (string, int) {
	text := r.String(key)
	if !strings.Contains(text, ":") || strings.HasSuffix(text, "]") {
		text = fmt.Sprintf("%s:%d", text, defaultPort)
	}
	host, portText, err := net.SplitHostPort(text)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || host == "" || strings.ContainsAny(host, "${/ ") {
		r.Reject(key, "must be HOST:PORT")
	}
	return host, int(port)
}

package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/services/java"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
	"bobbin/adapters/yarn"
)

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
	// Services listen on ServiceHost, which is where the RPC port is.
	Services    []Service
	ServiceHost string
	// Java is nil unless a service is not built in.
	Java *java.Options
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
	core.Recover, core.Supervised = keys.Recover.In(r), keys.Supervised.In(r)
	core.KillOnResync = !keys.WorkPreserving.In(r)
	host.StateDir, host.Recovers = r.stateDir(), core.Recover
	host.HadoopState = filepath.Join(filepath.Dir(host.StateDir), "yarn-nm-state")
	host.LocalDirs, host.LogDirs = r.dirs(keys.LocalDirs), r.dirs(keys.LogDirs)
	r.chooseAccounts()
	r.readLogin()
	r.checkUnsupported()
	r.readRuntimes()
	r.readQueue()
	r.readGPUs()
	r.readHealth()
	r.readLabels()
	r.openStores(r.jobPlaces())
	r.readSharedCache()
	r.readAggregation()
	r.checkManagersPolicy()
	cluster := r.cluster()
	node, err := r.result()
	node.Notices = append(node.Notices, r.misspellings()...)
	return node, cluster, err
}

// Administrator returns how the node reaches its ResourceManager as one, and its login unless that is nil.
func Administrator(config *siteconf.Config) (yarn.RosterOptions, *kerberos.Options, error) {
	r := newReader(config, os.Geteuid() == 0)
	node, cluster, err := r.clustered()
	if err != nil {
		return yarn.RosterOptions{}, nil, err
	}
	options := yarn.RosterOptions{Addresses: r.managersAt(keys.AdminAddress), User: node.Host.Node.Name, Security: cluster.Security}
	return options, cluster.Kerberos, config.Err()
}

// StateDir returns the directory in which "bobbin serve" keeps its state.
func StateDir(config *siteconf.Config) (string, error) {
	dir := (&reader{Config: config}).stateDir()
	return dir, config.Err()
}

// stateDir lies beside Hadoop's own state.
func (r *reader) stateDir() string { return filepath.Join(r.dirs(keys.RecoveryDir)[0], "bobbin") }

func (r *reader) cluster() Cluster {
	own := keys.NodeAddress.In(r)
	web, httpPort := r.web()
	bindHost := cmp.Or(keys.BindHost.In(r), own.Host)
	if own.Port == 0 && r.node.Core.Recover {
		r.Reject(keys.NodeAddress.Name, "needs a fixed port when recovery is on, since the port is part of the node's id")
	}
	cluster := Cluster{
		Listen:     keys.Address{Host: bindHost, Port: own.Port}.String(),
		Identity:   yarn.Identity{Port: own.Port, HTTPPort: httpPort},
		Managers:   r.managersAt(keys.TrackerAddress),
		Registry:   r.keeper(),
		Protection: r.levels(keys.RPCProtection),
		Kerberos:   r.node.Host.Kerberos,
		Security:   r.security(keys.ManagerPrincipal, keys.ManagerPattern),
		Algorithm:  r.algorithm(),
		Web:        web,
	}
	cluster.ServiceHost = bindHost
	cluster.Services, cluster.Java = r.services()
	cluster.Identity.Host, cluster.SpeltName = r.names(own.Host)
	return cluster
}

func (r *reader) levels(key keys.Setting[[]string]) []string {
	levels := key.In(r)
	for _, level := range levels {
		if !slices.Contains([]string{"authentication", "integrity", "privacy"}, strings.ToLower(level)) {
			r.Reject(key.Name, "can list only authentication, integrity and privacy")
		}
	}
	return levels
}

func (r *reader) algorithm() string {
	if _, err := yarn.NewKeyring(keys.TokenAlgorithm.In(r)); err != nil {
		r.Reject(keys.TokenAlgorithm.Name, err.Error())
	}
	return keys.TokenAlgorithm.In(r)
}

// managersAt returns each ResourceManager's address for one of its services.
func (r *reader) managersAt(service keys.Setting[keys.Address]) (addresses []string) {
	if !keys.ManagerHA.In(r) {
		return []string{service.In(r).String()}
	}
	for _, id := range keys.ManagerIDs.In(r) {
		own, host := service.Named(service.Name+"."+id), service.Named(keys.HostOfManager.For(id).Name)
		switch {
		case own.IsSet(r):
			addresses = append(addresses, own.In(r).String())
		case host.IsSet(r):
			addresses = append(addresses, host.In(r).String())
		default:
			r.Reject(host.Name, "must name that ResourceManager's host, unless "+own.Name+" is set")
		}
	}
	if len(addresses) == 0 {
		r.Reject(keys.ManagerIDs.Name, "must name the ResourceManagers when "+keys.ManagerHA.Name+" is true")
	}
	return addresses
}

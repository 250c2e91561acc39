package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/sharedcache"
	"bobbin/adapters/yarn"
	"bobbin/adapters/zookeeper"
	"bobbin/domain/registry"
	"bobbin/ports/registrar"
)

// clusterCheckup is the node's dealings with the cluster. Its login is nil under simple authentication.
type clusterCheckup struct {
	*checkup
	login *kerberos.Login
}

// services asks all at once, so that the silent ones share one wait.
func (p *checkup) services(ctx context.Context) (findings []Finding) {
	v := clusterCheckup{checkup: p}
	if p.lacks("hadoop.security.", "hadoop.rpc.", nm+"principal", nm+"keytab", "krb5-conf") {
		return nil
	}
	if options := p.cluster.Kerberos; options != nil {
		v.login = kerberos.NewLogin(*options, readFile)
		if findings = v.within(ctx, v.logIn); AnyFault(findings) {
			return findings
		}
	}
	checks := []func(context.Context) []Finding{v.ownName, v.resourceManager, v.hdfs, v.objectStores, v.cacheManager, v.zooKeeper}
	answers := make([][]Finding, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() { answers[i] = v.within(ctx, check) })
	}
	group.Wait()
	return append(findings, slices.Concat(answers...)...)
}

func (v clusterCheckup) within(ctx context.Context, check func(context.Context) []Finding) []Finding {
	ctx, cancel := context.WithTimeoutCause(ctx, v.patience, fmt.Errorf("no answer within %v", v.patience))
	defer cancel()
	return check(ctx)
}

func (v clusterCheckup) logIn(ctx context.Context) []Finding {
	principal, err := v.login.Principal(ctx)
	if err == nil {
		return []Finding{sound("Kerberos", "logged in as %s", principal)}
	}
	remedy := keytabRemedy(*v.cluster.Kerberos, nm)
	if kerberos.IsUnreachable(err) || ctx.Err() != nil {
		remedy = "Start the KDC, or correct the realm's kdc lines in krb5.conf."
	} else if strings.Contains(err.Error(), "skew") {
		remedy = "Set this host's clock, as by NTP."
	}
	return []Finding{{Level: Fault, Topic: "Kerberos", Text: err.Error() + "; so no service has been asked", Remedy: remedy}}
}

func (v clusterCheckup) ownName(ctx context.Context) []Finding {
	name := v.cluster.Identity.Host
	if v.lacks(nm+"address", keys.NodeName.Name) {
		return nil
	}
	if _, err := net.DefaultResolver.LookupHost(ctx, name); err != nil {
		return []Finding{{
			Level: Fault, Topic: "ports", Text: "the node would call itself " + name + ", which does not resolve: " + err.Error(),
			Remedy: "Set " + nm + "hostname to a name that the cluster's hosts can resolve.",
		}}
	}
	return nil
}

// resourceManager is content with one answer, since a standby does not listen.
func (v clusterCheckup) resourceManager(ctx context.Context) []Finding {
	const topic, rm = "ResourceManager", "yarn.resourcemanager."
	if v.lacks(rm+"resource-tracker", rm+"ha.", rm+"hostname", rm+"principal", nm+"address", keys.NodeName.Name) {
		return nil
	}
	addresses, host := v.cluster.Managers, v.cluster.Identity.Host
	tracker := yarn.NewTracker(yarn.TrackerOptions{
		Addresses: addresses, Node: v.cluster.Identity, User: v.node.Host.Node.Name, Security: v.cluster.Security, Login: v.login,
	})
	defer tracker.Close()
	type answer struct {
		address string
		err     error
	}
	answers := make(chan answer, len(addresses))
	for _, address := range addresses {
		go func() { answers <- answer{address, tracker.Probe(ctx, address)} }()
	}
	var failures []string
	remedy := "Start it, or correct " + rm + "hostname or " + rm + "resource-tracker.address, whose port is by default 8031."
	for range addresses {
		a := <-answers
		if a.err == nil {
			return []Finding{sound(topic, "%s admits the node as %s", a.address, host)}
		}
		if errors.Is(a.err, yarn.ErrDisallowed) {
			return []Finding{{
				Level: Fault, Topic: topic, Text: "the ResourceManager at " + a.address + " disallows " + host + ": it is excluded, or not included",
				Remedy: "On the ResourceManager, take " + host + " from the file in " + rm + "nodes.exclude-path, or add it to the one in " +
					rm + `nodes.include-path. Then run "yarn rmadmin -refreshNodes".`,
			}}
		}
		if failures = append(failures, a.address+": "+a.err.Error()); !isSilence(ctx, a.err) && !errors.Is(a.err, kerberos.ErrOtherService) {
			remedy = "Give hadoop.security.authentication, hadoop.rpc.protection and " + rm + "principal the ResourceManager's values, and see that its hadoop-policy.xml admits the node."
		}
	}
	slices.Sort(failures)
	return []Finding{{Level: Fault, Topic: topic, Text: "no ResourceManager admits the node: " + strings.Join(failures, "; "), Remedy: remedy}}
}

func isSilence(ctx context.Context, err error) bool {
	_, failed := errors.AsType[*net.OpError](err)
	return failed || ctx.Err() != nil
}

// cacheManager only warns, since no job depends on an upload.
func (v clusterCheckup) cacheManager(ctx context.Context) []Finding {
	options := v.node.Uploads
	if options.Manager == "" || v.lacks("sharedcache") {
		return nil
	}
	f := sound("shared cache", "its manager at %s admits the node", options.Manager)
	if err := sharedcache.New(options, v.login).Probe(ctx); err != nil {
		f.Level, f.Text = Warning, "nothing can be uploaded, since the SharedCacheManager at "+options.Manager+" does not admit the node: "+err.Error()
		f.Remedy = "Start it, or correct yarn.sharedcache.uploader.server.address, or set yarn.sharedcache.enabled to false."
	}
	return []Finding{f}
}

func (v clusterCheckup) zooKeeper(ctx context.Context) []Finding {
	r := v.cluster.Registry
	if r == nil || v.lacks("hadoop.registry.") {
		return nil
	}
	options, login := r.ZooKeeper, v.login
	options.Retries = 0
	if !r.SASL {
		login = nil
	}
	tree, err := zookeeper.Open(options, login)
	if err == nil {
		defer tree.Close()
		_, err = registrar.New(tree, r.Rules).List(ctx, registry.Root)
	}
	f := sound("ZooKeeper", "%s admits the node", strings.Join(options.Servers, ","))
	switch {
	case err == nil || errors.Is(err, fs.ErrNotExist): // the keeper makes the root
	case zookeeper.IsRefusal(err):
		f.Level, f.Text, f.Remedy = Fault, err.Error(), "Have ZooKeeper take SASL, and set bobbin.registry.server-principal to its principal."
	default:
		f.Level, f.Text, f.Remedy = Fault, err.Error(), "Start ZooKeeper, or correct hadoop.registry.zk.quorum."
	}
	return []Finding{f}
}

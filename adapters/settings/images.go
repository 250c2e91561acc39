package settings

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
	"bobbin/domain/images"
)

// readRuntimes reads which runtimes a cluster's containers may have.
func (r *reader) readRuntimes() {
	allowed := keys.AllowedRuntimes.In(r)
	allows := func(name string) bool {
		return slices.ContainsFunc(allowed, func(listed string) bool { return strings.EqualFold(listed, name) })
	}
	for _, name := range allowed {
		if !slices.Contains([]string{"default", images.Docker, images.Runc}, strings.ToLower(name)) {
			r.advise(r.Describe(keys.AllowedRuntimes.Name)+" lists "+name+", which Bobbin lacks, so it refuses a container that asks for that",
				"Keep the jobs that need it on Hadoop's NodeManagers, by a node label. If there are none, remove it.")
		}
	}
	rules := r.imageRules(allows(images.Docker), allows(images.Runc))
	rules.Default, rules.NoHost = keys.DefaultRuntime.In(r), len(allowed) > 0 && !allows("default")
	if rules.NoHost && !rules.AllowsAny() {
		r.RejectWith(keys.AllowedRuntimes.Name, "forbids containers on the bare host, and allows neither docker nor runc",
			"Add default to it or, if no container may run on the host, keep this worker on Hadoop's NodeManager.")
	}
	if name := rules.Default; name != "" && name != "default" && rules.Of(name) == nil {
		r.RejectWith(keys.DefaultRuntime.Name, "is not supported: it must be default, or docker or runc if "+keys.AllowedRuntimes.Name+" has that",
			"Remove it, or allow that runtime.")
	}
	if rules.Docker != nil && len(rules.Trusted) == 0 {
		r.advise(r.Describe(keys.AllowedRuntimes.Name)+" allows Docker, but no registry is trusted, so the node refuses a container that asks for it",
			"List the registries in "+keys.TrustedRegistries.Name+", within [docker] in container-executor.cfg.")
	}
	r.node.Core.Images, r.node.Host.Images = rules, rules
}

// readPersonalImages lets a command have any image, since its caller chooses.
func (r *reader) readPersonalImages() {
	rules := r.imageRules(true, true)
	rules.Personal = true
	rules.Docker.Network, rules.Docker.Networks = images.HostNetwork, []string{images.HostNetwork, images.NoNetwork}
	r.node.Core.Images, r.node.Host.Images = rules, rules
}

func (r *reader) imageRules(docker, runc bool) (rules images.Rules) {
	if !docker && !runc {
		return rules
	}
	file, _ := r.Executor()
	if docker {
		rules = r.dockerRules(file)
	}
	if runc {
		rules.Runc = r.runcRuntime(file)
	}
	r.fail(file.Err())
	return rules
}

func (r *reader) dockerRules(file *siteconf.Config) images.Rules {
	rules := images.Rules{
		Trusted: keys.TrustedRegistries.In(file), Registry: strings.ToLower(keys.DefaultRegistry.In(r)),
		Update: keys.UpdateImages.In(r), Domain: keys.ContainerDomain.In(r),
		EntryPoint: strings.EqualFold(r.node.Host.Environment.Variables[images.EntryPointVariable], "true"),
		Docker: &images.Runtime{
			Refusal: r.obstacle(file, keys.DockerOn), Image: keys.DockerImage.In(r),
			Network: keys.DockerNetwork.In(r), Networks: keys.DockerNetworks.In(r),
			Mounts:   append(r.mounts(keys.DockerReadOnly, "ro"), r.mounts(keys.DockerWritable, "rw")...),
			ReadOnly: absolute(keys.DockerMayRead.In(file)), Writable: absolute(keys.DockerMayWrite.In(file)),
		},
	}
	for _, dir := range keys.DockerTmpfs.In(r) {
		target, err := images.ParseTarget(dir)
		if rules.Docker.Tmpfs = append(rules.Docker.Tmpfs, target); err != nil {
			r.Reject(keys.DockerTmpfs.Name, err.Error())
		}
	}
	if rules.Registry != "" && !images.IsHost(rules.Registry) {
		r.Reject(keys.DefaultRegistry.Name, "must be HOST or HOST:PORT")
	}
	if slices.ContainsFunc(keys.PlainRegistries.In(r), func(host string) bool { return !images.IsHost(host) }) {
		r.Reject(keys.PlainRegistries.Name, "must list each as HOST or HOST:PORT")
	}
	r.node.Host.FileSystems[keys.PlainRegistries.Name] = strings.ToLower(keys.PlainRegistries.Text(r))
	return rules
}

func (r *reader) runcRuntime(file *siteconf.Config) *images.Runtime {
	runtime := &images.Runtime{
		Refusal: r.obstacle(file, keys.RuncOn), Image: keys.RuncImage.In(r),
		Mounts:   append(r.mounts(keys.RuncReadOnly, "ro"), r.mounts(keys.RuncWritable, "rw")...),
		ReadOnly: absolute(keys.RuncMayRead.In(file)), Writable: absolute(keys.RuncMayWrite.In(file)),
	}
	for _, key := range []keys.Setting[string]{keys.RuncTagPlugin, keys.RuncPlugin, keys.RuncSeccomp} {
		if key.In(r) != key.Default {
			runtime.Refusal = cmp.Or(runtime.Refusal, "this node cannot do as "+key.Name+" says")
		}
	}
	for _, key := range []keys.Setting[string]{keys.RuncStore, keys.RuncTags, keys.RuncLocalTags} {
		r.node.Host.FileSystems[key.Name] = key.In(r)
	}
	if local := keys.RuncLocalTags.In(r); local != "" && !path.IsAbs(local) {
		r.Reject(keys.RuncLocalTags.Name, "must be an absolute path")
	}
	return runtime
}

// obstacle says why a runtime that is allowed cannot be used, if so.
func (r *reader) obstacle(file *siteconf.Config, enabled keys.Setting[bool]) string {
	switch {
	case !r.root:
		return "only a node that is started as root can run an image"
	case !enabled.In(file):
		return "container-executor.cfg switches that off, by module.enabled"
	default:
		return ""
	}
}

func (r *reader) mounts(key keys.Setting[[]string], mode string) (all []images.Mount) {
	for _, text := range key.In(r) {
		mount, err := images.ParseMount(text + ":" + mode)
		if all = append(all, mount); err != nil || mount.IsResource() {
			r.Reject(key.Name, "must list each mount as SOURCE:TARGET, with two absolute paths")
		}
	}
	return all
}

// absolute leaves out the names of Docker's volumes, which Hadoop takes in the same lists.
func absolute(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !path.IsAbs(name) })
}

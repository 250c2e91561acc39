package images

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

const prefix = "YARN_CONTAINER_RUNTIME_"

// Hadoop's variables that Bobbin's own launches set too.
const (
	TypeVariable         = prefix + "TYPE"
	ImageVariable        = prefix + "DOCKER_IMAGE"
	EntryPointVariable   = prefix + "DOCKER_RUN_OVERRIDE_DISABLE"
	ClientConfigVariable = prefix + "DOCKER_CLIENT_CONFIG"
)

const (
	longestHostname = 64
	longestURL      = 4096
)

// Request is what a launch asks for, with the site's defaults.
type Request struct {
	Runtime string
	// Name is the image's, as it was written.
	Name  string
	Image Reference
	// ClientConfig, unless nil, is where Docker's config.json lies.
	ClientConfig *url.URL
	// EntryPoint runs the image's own program, without a script.
	EntryPoint bool
	// Offline leaves it only a loopback of its own.
	Offline bool
	// Hostname is empty if it has not chosen one.
	Hostname string
	Mounts   []Mount
	Tmpfs    []string
}

// Read returns nil for a launch on the bare host, and an error for one that cannot be given what it asks for.
func (r *Rules) Read(env map[string]string) (*Request, error) {
	name, named := env[TypeVariable]
	if !named {
		name = r.Default
	}
	onHost := name == "" || name == "default"
	switch runtime := r.Of(name); {
	case onHost && !r.NoHost:
		return nil, nil
	case runtime == nil:
		return nil, fmt.Errorf("it asks for the container runtime %.40q, which this node lacks or yarn.nodemanager.runtime.linux.allowed-runtimes leaves out", cmp.Or(name, "default"))
	case runtime.Refusal != "":
		return nil, fmt.Errorf("it asks for the container runtime %q, but %s", name, runtime.Refusal)
	default:
		return r.read(name, variables{env: env, prefix: prefix + strings.ToUpper(name) + "_"})
	}
}

// variables are those of one runtime.
type variables struct {
	env    map[string]string
	prefix string
}

func (v variables) text(name string) string { return v.env[v.prefix+name] }

func (v variables) isTrue(name string) bool { return strings.EqualFold(v.text(name), "true") }

func (v variables) blame(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s%s: %w", v.prefix, name, err)
}

func (r *Rules) read(name string, v variables) (*Request, error) {
	runtime := r.Of(name)
	request := &Request{Runtime: name, Name: cmp.Or(v.text("IMAGE"), runtime.Image), Hostname: v.text("CONTAINER_HOSTNAME")}
	if request.Name == "" {
		return nil, fmt.Errorf("it asks for the container runtime %q, and %sIMAGE is not set", name, v.prefix)
	}
	image, imageErr := r.locate(name, request.Name)
	mounts, mountsErr := parseList(v.text("MOUNTS"), ParseMount)
	request.Image, request.Mounts = image, slices.Concat(mounts, runtime.Mounts)
	err := cmp.Or(v.refuseLacking(), imageErr, v.blame("MOUNTS", mountsErr), v.blame("CONTAINER_HOSTNAME", checkHostname(request.Hostname)))
	if err == nil && name == Docker {
		err = r.readDockers(request, v)
	}
	if err != nil {
		return nil, err
	}
	return request, nil
}

// refuseLacking names what Bobbin never gives.
func (v variables) refuseLacking() error {
	switch {
	case v.isTrue("RUN_PRIVILEGED_CONTAINER"):
		return v.blame("RUN_PRIVILEGED_CONTAINER", errors.New("this node runs no privileged container"))
	case strings.EqualFold(v.text("CONTAINER_PID_NAMESPACE"), "host"):
		return v.blame("CONTAINER_PID_NAMESPACE", errors.New("this node shows no image the host's pid namespace"))
	case v.isTrue("SERVICE_MODE"):
		return v.blame("SERVICE_MODE", errors.New("this node has no service mode, which would run as the image's own user"))
	case strings.EqualFold(v.env[prefix+"YARN_SYSFS_ENABLE"], "true"):
		return errors.New(prefix + "YARN_SYSFS_ENABLE: this node has no /hadoop/yarn/sysfs to show")
	case !slices.Contains([]string{"", "runc", "crun", "nvidia"}, v.text("RUNTIME")):
		return v.blame("RUNTIME", fmt.Errorf("this node starts containers itself, and cannot isolate one as %.40q would", v.text("RUNTIME")))
	default:
		return nil
	}
}

// readDockers reads what runC has no variable for.
func (r *Rules) readDockers(request *Request, v variables) error {
	if request.EntryPoint = r.EntryPoint; v.text("RUN_OVERRIDE_DISABLE") != "" {
		request.EntryPoint = v.isTrue("RUN_OVERRIDE_DISABLE")
	}
	network := cmp.Or(v.text("CONTAINER_NETWORK"), r.Docker.Network)
	tmpfs, tmpfsErr := parseList(v.text("TMPFS_MOUNTS"), ParseTarget)
	config, configErr := parseURL(v.text("CLIENT_CONFIG"))
	request.Offline, request.Tmpfs, request.ClientConfig = network == NoNetwork, slices.Concat(tmpfs, r.Docker.Tmpfs), config
	return cmp.Or(v.blame("CONTAINER_NETWORK", r.Docker.checkNetwork(network)), v.blame("TMPFS_MOUNTS", tmpfsErr), v.blame("CLIENT_CONFIG", configErr))
}

func (r *Runtime) checkNetwork(network string) error {
	switch {
	case network != HostNetwork && network != NoNetwork:
		return fmt.Errorf("this node has no bridge or other network such as %.40q, only host and none", network)
	case !slices.Contains(r.Networks, network):
		return fmt.Errorf("the site does not allow the network %q", network)
	default:
		return nil
	}
}

func checkHostname(name string) error {
	if name != "" && (len(name) > longestHostname || !isOf(mixed+"._-", name) || !isOf(mixed, name[:1])) {
		return fmt.Errorf("%.100q is not a host's name of at most %d characters", name, longestHostname)
	}
	return nil
}

// parseURL does not repeat a text that may hold a password.
func parseURL(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	parsed, err := url.Parse(text)
	if err != nil || !path.IsAbs(parsed.Path) || len(text) > longestURL {
		return nil, errors.New("it is neither a URL nor an absolute path")
	}
	return parsed, nil
}

// HostnameOf returns the name of a container's host, or "" for the node's own.
func (r *Rules) HostnameOf(request *Request, container string) string {
	if request.Hostname != "" || !request.Offline {
		return request.Hostname
	}
	name := strings.NewReplacer("container", "ctr", "_", "-").Replace(container)
	if long := name + "." + r.Domain; r.Domain != "" && len(long) <= longestHostname {
		return long
	}
	return name
}

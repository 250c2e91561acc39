package keys

const (
	runtimes = Prefix + "runtime.linux."
	docker   = runtimes + "docker."
	runc     = runtimes + "runc."

	runcPlugins = hadoopNode + "containermanager.linux.runtime.runc."
)

// Which containers run in images, and where those come from.
var (
	AllowedRuntimes = images.list(runtimes+"allowed-runtimes", "default", "Which of `default`, `docker` and `runc` a container may ask for; the last two run it in an [image](../guides/images.md).")
	DefaultRuntime  = images.text(runtimes+"type", "", "The runtime of a container that names none.")

	DockerImage     = images.text(docker+"image-name", "", "The image of a Docker container that names none.")
	UpdateImages    = images.flag(docker+"image-update", "false", "Whether the registry is asked for each container, and not once for each application.")
	DockerNetworks  = images.list(docker+"allowed-container-networks", "host,none,bridge", "The networks that it may ask for, of which Bobbin has `host` and `none`.")
	DockerNetwork   = images.text(docker+"default-container-network", "host", "The network of one that names none.")
	DockerReadOnly  = images.list(docker+"default-ro-mounts", "", "What each is given to read, as `SOURCE:TARGET`.")
	DockerWritable  = images.list(docker+"default-rw-mounts", "", "What each is given to write, likewise.")
	DockerTmpfs     = images.list(docker+"default-tmpfs-mounts", "", "Where each gets an empty directory in memory.")
	DefaultRegistry = images.text("bobbin.images.default-registry", "", "The `HOST[:PORT]` of the registry for an image whose name has none; unset, such a name is refused.")
	PlainRegistries = images.list("bobbin.images.plain-http-registries", "", "The `HOST[:PORT]` of each registry that may speak HTTP without TLS, besides those on loopback.")
	ContainerDomain = images.text("hadoop.registry.dns.domain-name", "", "What ends the host name of a container on the network `none`.")

	RuncImage     = images.text(runc+"image-name", "", "The image of a runC container that names none.")
	RuncReadOnly  = images.list(runc+"default-ro-mounts", "", "What each is given to read, as `SOURCE:TARGET`.")
	RuncWritable  = images.list(runc+"default-rw-mounts", "", "What each is given to write, likewise.")
	RuncStore     = images.text(runc+"image-toplevel-dir", "/runc-root", "The directory of [runC's store](../guides/images.md#runcs-store).")
	RuncTags      = images.text(runc+"image-tag-to-manifest-plugin.hdfs-hash-file", "/runc-root/image-tag-to-hash", "The store's list of tags.")
	RuncLocalTags = images.text(runc+"image-tag-to-manifest-plugin.local-hash-file", "", "A list on the worker, which comes before that.")
	RuncTagPlugin = images.text(runc+"image-tag-to-manifest-plugin", runcPlugins+"ImageTagToManifestPlugin", "With any other class, runC containers are refused.")
	RuncPlugin    = images.text(runc+"manifest-to-resources-plugin", runcPlugins+"HdfsManifestToResourcesPlugin", "Likewise.")
	RuncSeccomp   = images.text(runc+"seccomp-profile", "", "If it is set, runC containers are refused, since Bobbin cannot apply it.")
)

// These are keys of the sections [docker] and [runc] of container-executor.cfg.
var (
	DockerOn          = executorFile.flag("docker.module.enabled", "true", "Whether Docker containers may run, which the file spells `module.enabled` within `[docker]`.")
	TrustedRegistries = executorFile.list("docker.trusted.registries", "", "What the name of a Docker [image](../guides/images.md) must begin with, before a slash; `library` stands for the names that have none.")
	DockerMayRead     = executorFile.list("docker.allowed.ro-mounts", "", "The paths that a Docker container may mount to read, with all beneath them.")
	DockerMayWrite    = executorFile.list("docker.allowed.rw-mounts", "", "Those that it may mount to read or write.")
	RuncOn            = executorFile.flag("runc.module.enabled", "true", "Whether runC containers may run, which the file spells `module.enabled` within `[runc]`.")
	RuncMayRead       = executorFile.list("runc.allowed.ro-mounts", "", "The paths that a runC container may mount to read.")
	RuncMayWrite      = executorFile.list("runc.allowed.rw-mounts", "", "Those that it may mount to read or write.")
)

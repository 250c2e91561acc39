package settings

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"bobbin/adapters/fetch"
	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects"
	"bobbin/adapters/settings/keys"
)

const keyScriptPatience = 30 * time.Second

// plainStores returns the settings of object stores, without what credential providers, key files and scripts add.
func (r *reader) plainStores() map[string]string {
	values := map[string]string{}
	for _, prefix := range objects.Prefixes {
		maps.Copy(values, r.Prefixed(prefix))
	}
	for _, name := range objects.Variables { // a worker has no environment of its own
		if value, set := os.LookupEnv(name); set {
			values["env."+name] = value
		}
	}
	if file, set := r.node.Host.FileSystems[fetch.CertificatesKey]; set {
		values[fetch.CertificatesKey] = file
	}
	return values
}

// stores returns them with all their secrets. It needs the node's account.
func (r *reader) stores() map[string]string {
	if r.storeSettings == nil {
		r.storeSettings = r.withStoreSecrets(r.plainStores())
		objects.Unlock(r.storeSettings, readRegular, r.runKeyScript)
	}
	return r.storeSettings
}

// runKeyScript never has root's rights. Its error has nothing that the script has printed, or was given.
func (r *reader) runKeyScript(command []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), keyScriptPatience)
	defer cancel()
	script := exec.CommandContext(ctx, command[0], command[1:]...)
	script.Dir, script.WaitDelay = "/", time.Second
	if node := r.node.Host.Node; os.Geteuid() == 0 {
		if node.UID == 0 {
			return nil, fmt.Errorf("the node has no account to run %s as", command[0])
		}
		script.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: node.UID, Gid: node.GID}}
	}
	return script.Output()
}

// inStores returns, as whole URLs, those of some paths and URLs that lead to an object store.
func (r *reader) inStores(places ...string) (urls []string) {
	settings := r.plainFileSystems()
	for _, text := range places {
		if place, err := dfs.Locate(text, settings); text != "" && err == nil && objects.Holds(place) {
			urls = append(urls, place.String())
		}
	}
	return urls
}

// fileSystemsFor returns the settings of one who writes beneath some roots.
func (r *reader) fileSystemsFor(roots ...string) map[string]string {
	values := r.withAuthorities(r.plainFileSystems())
	if len(r.inStores(roots...)) > 0 {
		maps.Copy(values, r.stores())
	}
	return values
}

// openStores tells downloads what jobs may have. If that is nothing, no tenant's worker is given a store's secrets.
func (r *reader) openStores(open []string) {
	r.checkS3Providers()
	closed := r.inStores(slices.Concat(r.listedPlaces(keys.ClosedPaths), r.logRoots(), r.providerPlaces())...)
	open = slices.Concat(open, r.inStores(r.listedPlaces(keys.OpenPaths)...))
	if len(open) == 0 {
		return
	}
	values := r.node.Host.FileSystems
	maps.Copy(values, r.stores())
	values[keys.OpenPaths.Name], values[keys.ClosedPaths.Name] = strings.Join(open, "\n"), strings.Join(closed, "\n")
}

func (r *reader) listedPlaces(key keys.Setting[[]string]) []string {
	for _, text := range key.In(r) {
		place := fsconf.ParsePlace(text)
		_, host, hasContainer := strings.Cut(place.Authority, "@")
		if !objects.Holds(place) || place.Authority == "" || strings.Contains(place.Path, "*") {
			r.Reject(key.Name, "must list URLs in object stores, such as s3a://BUCKET/DIRECTORY, with a * only in a bucket's name")
		} else if objects.NamesHost(place) && (!hasContainer || strings.Contains(host, "*")) { // a tenant's host would be sent the node's token
			r.Reject(key.Name, "must name an Azure container as CONTAINER@HOST, with no * in the host")
		}
	}
	return key.In(r)
}

// jobPlaces returns the places that the site's own settings have jobs fetch from.
func (r *reader) jobPlaces() []string {
	places := []string{"/"}
	for _, key := range []keys.Setting[string]{keys.StagingDir, keys.FrameworkPath} {
		if len(r.inStores(key.In(r.Aside()))) > 0 { // or else the node has no use for the key
			place, _, _ := strings.Cut(key.In(r), "#")
			places = append(places, place)
		}
	}
	if keys.SharedCache.In(r) {
		places = append(places, keys.SharedCacheRoot.In(r))
	}
	for key, target := range r.Prefixed("fs.viewfs.mounttable.") {
		if strings.Contains(key, ".link") && strings.Contains(target, "://") {
			places = append(places, strings.TrimSpace(target))
		}
	}
	slices.Sort(places)
	return r.inStores(places...)
}

// logRoots returns those of every format, since other nodes and earlier days may have used any.
func (r *reader) logRoots() []string {
	roots := []string{keys.LogRoot.In(r.Aside())}
	for key, root := range r.Prefixed("yarn.log-aggregation.") {
		if keys.Matches(keys.FormatRoot.Name, key) {
			roots = append(roots, strings.TrimSpace(root))
		}
	}
	return roots
}

// providerPlaces returns where the credential stores lie that are not on this host.
func (r *reader) providerPlaces() (places []string) {
	uris := keys.CredentialProviders.In(r)
	for key := range r.Prefixed("fs.s3a.") {
		if storeProviders.MatchString(key) {
			uris = append(uris, keys.CredentialProviders.Named(key).In(r)...)
		}
	}
	for _, uri := range uris {
		if place, isLocal, _ := providerPlace(uri); !isLocal {
			places = append(places, place)
		}
	}
	return places
}

func (r *reader) checkS3Providers() {
	faults := objects.CheckS3Providers(r.Prefixed("fs.s3a."))
	for _, key := range slices.Sorted(maps.Keys(faults)) {
		r.advise(r.Origin(key)+": "+key+" "+faults[key].Error()+", so an s3a: resource fails unless a provider before it has credentials",
			"Put SimpleAWSCredentialsProvider or IAMInstanceCredentialsProvider before it.")
	}
}

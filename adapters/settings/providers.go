package settings

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/filestore"
	"bobbin/adapters/internal/objects"
	"bobbin/adapters/kerberos"
	"bobbin/adapters/settings/internal/jceks"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
)

const (
	largestProvider  = 8 << 20
	providerPatience = 30 * time.Second
)

// provided is a credential provider, and the file that names it.
type provided struct {
	uri string
	in  *siteconf.Config
}

type openedStore struct {
	jceks.Store
	err error
}

// credentialStore reads each provider once.
func (r *reader) credentialStore(p provided) (jceks.Store, error) {
	opened, known := r.credentialStores[p.uri]
	if !known {
		opened.Store, opened.err = r.openProvider(p)
		if r.credentialStores == nil {
			r.credentialStores = map[string]openedStore{}
		}
		r.credentialStores[p.uri] = opened
	}
	return opened.Store, opened.err
}

// providerPlace returns the path or URL that a provider's URI has within it. It is empty for one that a daemon finds nothing in.
func providerPlace(uri string) (place string, isLocal bool, _ error) {
	parsed, err := url.Parse(uri)
	switch {
	case err != nil:
		return "", false, errors.New("it is no URI")
	case parsed.Scheme == "user":
		return "", false, nil
	case parsed.Scheme != "jceks" && parsed.Scheme != "localjceks":
		return "", false, errors.New("only jceks: and localjceks: can be read")
	case parsed.User != nil:
		return strings.Replace(parsed.User.Username()+"@"+parsed.Host, "@", "://", 1) + parsed.Path, false, nil // Azure's has a second @
	case parsed.Host == "file" || parsed.Scheme == "localjceks":
		return parsed.Path, true, nil
	case parsed.Host == "":
		return parsed.Path, false, nil
	default:
		return parsed.Host + "://" + parsed.Path, false, nil
	}
}

// openProvider takes a store that does not exist for an empty one, as Hadoop does.
func (r *reader) openProvider(p provided) (jceks.Store, error) {
	place, isLocal, err := providerPlace(p.uri)
	if place == "" {
		return jceks.Store{}, err
	}
	read := r.readRemote
	if isLocal {
		read = siteconf.ReadText
	}
	content, err := read(place)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(content) == 0 {
		return jceks.Store{}, nil
	} else if err != nil {
		return jceks.Store{}, err
	}
	password, err := r.storePassword(p.in)
	if err != nil {
		return jceks.Store{}, err
	}
	return jceks.Parse(content, password)
}

// readRemote acts as the node.
func (r *reader) readRemote(pathOrURL string) ([]byte, error) {
	settings := r.plainFileSystems()
	if len(r.inStores(pathOrURL)) > 0 {
		plain := r.plainStores()
		objects.Unlock(plain, readRegular, r.runKeyScript)
		maps.Copy(settings, plain)
	}
	place, err := filestore.Locate(pathOrURL, settings)
	if err != nil {
		return nil, err
	}
	who := dfs.Identity{User: r.node.Host.HadoopUser()}
	if aside := (&reader{Config: r.Aside(), root: true}); r.kerberized() { // what is wrong with the login is said where the node's is read
		if options := aside.kerberosIdentity(keys.Principal, keys.Keytab); options != nil {
			who.Login = kerberos.NewLogin(*options, func(_ context.Context, file string) ([]byte, error) { return readRegular(file) })
		}
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), providerPatience, fmt.Errorf("no answer in %s", providerPatience))
	defer cancel()
	files, err := filestore.New(settings, providerPatience).Open(ctx, place, who)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	status, err := files.Stat(place.Path)
	if err != nil || status.Size() == 0 {
		return nil, err
	}
	content, err := files.ReadFrom(place.Path, status, 0)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, largestProvider))
}

func (r *reader) storePassword(from *siteconf.Config) (string, error) {
	if password, set := r.Inheritance().Variables["HADOOP_CREDSTORE_PASSWORD"]; set {
		return password, nil
	}
	name, file := r.storePasswordFile(from)
	if name == "" {
		return "none", nil
	} else if file == "" {
		return "", fmt.Errorf("%s names %s, which is in no directory of the node's class path", keys.StorePasswordFile.Name, name)
	}
	content, err := siteconf.ReadText(file)
	return strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff")), err
}

// storePasswordFile returns the name that the site gives, and where Java would find it.
func (r *reader) storePasswordFile(from *siteconf.Config) (name, file string) {
	if name = keys.StorePasswordFile.In(from); name == "" {
		name = keys.StorePasswordFile.In(r)
	}
	for _, dir := range filepath.SplitList(r.Inheritance().NodeClassPath()) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() && name != "" {
			return name, filepath.Join(dir, name)
		}
	}
	return name, ""
}

// Package sharedcache uploads files to YARN's shared cache, and tells its manager of them.
//
// An entry is <root>/<c1>/<c2>/<c3>/<checksum>/<name>. Any job may run what it finds
// there, so a file gets that name only once its very bytes have hashed to that checksum.
package sharedcache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"time"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/filestore"
	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/kerberos"
	"bobbin/domain"
)

const (
	dirMode   = 0o755
	entryMode = 0o555
	// draftMode keeps a copy from all others until its checksum is known to be right.
	draftMode = 0o600

	defaultLevels = 3
	defaultStall  = 2 * time.Minute
)

// PrincipalKey names the SharedCacheManager's principal, for which Hadoop has no setting.
const PrincipalKey = "bobbin.sharedcache.manager.principal"

// Options configures an [Uploader].
type Options struct {
	// FileSystems are Hadoop's settings for file systems and their security, and [PrincipalKey].
	FileSystems map[string]string
	// User is who to be on HDFS and to the manager.
	User string
	// Root is the cache's directory: a path on the default file system, or a URL.
	Root string
	// Levels is how many of a checksum's digits each make a directory. As in Hadoop, less than one means three.
	Levels      int
	Replication uint16
	// Manager is the host and port of the SharedCacheManager's service for uploaders.
	Manager string
	// Stall is how long an upload may make no progress before it fails. Zero means two minutes.
	Stall time.Duration
}

// Check says why nothing can be uploaded with these options, if that is so. It connects to nothing.
func (o Options) Check() error {
	return filestore.Check(o.Root, o.FileSystems)
}

// Uploader is safe for concurrent use. It holds no connection and no buffer between uploads.
type Uploader struct {
	options Options
	login   *kerberos.Login
	manager manager
	stores  filestore.Client
}

// New returns an Uploader. The login, unless nil, is that of the options' user.
func New(options Options, login *kerberos.Login) *Uploader {
	if options.Levels < 1 {
		options.Levels = defaultLevels
	}
	options.Levels = min(options.Levels, 2*sha256.Size)
	options.Stall = cmp.Or(options.Stall, defaultStall)
	dialer := kerberos.Dialer{Protocol: uploaderProtocol, Settings: options.FileSystems, ServerKey: PrincipalKey, User: options.User, Login: login}
	return &Uploader{options: options, login: login, manager: manager{address: options.Manager, dialer: dialer}, stores: filestore.New(options.FileSystems, options.Stall)}
}

// Upload offers a regular file to the cache under a name. It succeeds only if the manager then knows
// the checksum. The file may be rewritten meanwhile: that can fail the upload, but cannot spoil an entry.
func (u *Uploader) Upload(ctx context.Context, file *os.File, name string, maxBytes int64) (domain.Publication, error) {
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		return domain.Publication{}, fmt.Errorf("%q is not the name of a file", name)
	}
	root, err := filestore.Locate(u.options.Root, u.options.FileSystems)
	if err != nil {
		return domain.Publication{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := u.options.Stall
	watchdog := time.AfterFunc(stall, func() { cancel(fmt.Errorf("the upload made no progress for %v", stall)) })
	defer watchdog.Stop()
	up := upload{Uploader: u, root: root, name: name, content: content{file: file, maxBytes: maxBytes, progress: func() error {
		watchdog.Reset(stall)
		return context.Cause(ctx)
	}}}

	present, err := up.run(ctx)
	if err == nil {
		return domain.Publication{Checksum: up.content.checksum, Present: present}, nil
	}
	if cause := context.Cause(ctx); cause != nil && !errors.Is(err, cause) {
		err = fmt.Errorf("%w: %w", cause, err)
	}
	return domain.Publication{}, err
}

// upload is one file on its way.
type upload struct {
	*Uploader
	root    fsconf.Place
	name    string
	content content
	store   filestore.Store
}

func (u *upload) run(ctx context.Context) (present bool, err error) {
	if err := u.content.identify(); err != nil {
		return false, err
	}
	// Asking first spares the copy while the manager is down.
	if err := u.manager.admit(ctx, u.content.checksum); err != nil {
		return false, err
	}
	if u.store, err = u.open(ctx); err != nil {
		return false, err
	}
	defer u.store.Close()
	name, present, err := u.find()
	if err == nil && !present {
		name = u.name
		present, err = u.deposit(ctx)
	}
	if err != nil {
		return false, err
	}
	// Without an answer the file stays: it is whole, and the manager may have taken note.
	accepted, err := u.manager.notify(ctx, u.content.checksum, name)
	if err != nil || accepted || present {
		return present, err
	}
	return true, u.discard(ctx, path.Join(u.dir(), name)) // the manager knows these bytes by another name
}

func (u *upload) open(ctx context.Context) (filestore.Store, error) {
	return u.stores.Open(ctx, u.root, dfs.Identity{User: u.options.User, Login: u.login})
}

func (u *upload) dir() string {
	digits := strings.Split(u.content.checksum[:u.options.Levels], "")
	return path.Join(u.root.Path, path.Join(digits...), u.content.checksum)
}

// hadoopsDraft matches the names under which Hadoop's own nodes write, inside an entry's directory.
var hadoopsDraft = regexp.MustCompile(`-\d+$`)

// find returns the name under which the cache has the bytes already.
func (u *upload) find() (name string, found bool, err error) {
	files, err := u.store.List(u.dir())
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	for _, file := range files {
		whole := file.Mode().IsRegular() && file.Size() == u.content.size
		switch {
		case file.Name() == u.name && !whole:
			return "", false, fmt.Errorf("%s exists, and is not a file of %d bytes", path.Join(u.dir(), u.name), u.content.size)
		case file.Name() == u.name:
			return u.name, true, nil
		case whole && !hadoopsDraft.MatchString(file.Name()):
			name, found = file.Name(), true
		}
	}
	return name, found, filestore.At(u.dir(), err)
}

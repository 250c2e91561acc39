// Package fetch downloads YARN's local resources from this host, HDFS, web servers
// and object stores, and unpacks them as Hadoop's NodeManager lays them out. It also pulls images.
//
// It works with the rights of the calling process and never starts another.
package fetch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/tree"
	"bobbin/adapters/kerberos"
	"bobbin/domain"
)

const defaultStall = 2 * time.Minute

// Options configures a [Fetcher].
type Options struct {
	// Settings are Hadoop's for file systems and their security, with variables expanded; [SchemesKey],
	// [CertificatesKey] and [NameNodesKey]; and those of object stores, with the places in them that are open and closed to jobs.
	Settings map[string]string
	// Stall is how long a fetch may make no progress before it fails. Zero means two minutes.
	Stall time.Duration
}

// Request asks for one resource.
type Request struct {
	Source     domain.Source
	Visibility domain.Visibility
	// User is who to be on HDFS under simple authentication.
	User string
	// Tokens is a token file, which proves that under Kerberos.
	Tokens []byte
	// Login, unless nil, takes its place. It is the node's own, for a PUBLIC resource.
	Login *kerberos.Login
	// Open opens a file: path, or a child of one, for reading. It should use
	// O_NONBLOCK, since the path may name a FIFO. Nil means this process's own rights.
	Open func(path string) (*os.File, error)
	// Original is set for a resource that is to be uploaded to the shared cache. The
	// download then has its Origin, and an archive that would be dropped once it is
	// unpacked is kept whole in this directory, under the name Source.Name().
	Original *os.Root
	// Digest asks for the download's Content. An archive whose content is Known is not unpacked. It excludes Original.
	Digest bool
	Known  []domain.Content
	// Disk has the limits that the download stops short of, as [domain.Cramped] or [domain.Oversized]. The zero value only keeps the disk from filling.
	Disk domain.DiskRules
	// Progress, unless nil, is told after each read how many of the source's bytes have come. The total is negative if it is not known.
	Progress func(done, total int64)
	// Pull is for [Fetcher.Resolve] and [Fetcher.FetchPart].
	Pull *Pull
}

// Fetcher downloads resources. It is safe for concurrent use.
type Fetcher struct {
	clock   clock.Clock
	stall   time.Duration
	schemes *schemes
}

// New returns a Fetcher. It connects to nothing until a fetch needs it, and drops a connection after some idle seconds.
func New(options Options) *Fetcher {
	f := &Fetcher{clock: clock.New(), stall: cmp.Or(options.Stall, defaultStall)}
	f.schemes = newSchemes(maps.Clone(options.Settings), f.stall, f.clock)
	return f
}

// Fetch puts the resource in dir, which must be empty, under the name
// request.Source.Name(). It counts the bytes on disk: the files' lengths,
// without holes and with hard links once. It does not sync them.
//
// After a failure the caller removes what is left in dir. The error does not
// repeat the URL; it wraps the cause of ctx if that ended the fetch.
func (f *Fetcher) Fetch(ctx context.Context, dir *os.Root, request Request) (domain.Download, error) {
	layout, err := layoutOf(request)
	if err != nil {
		return domain.Download{}, err
	}
	disk, err := dir.Open(".")
	if err != nil {
		return domain.Download{}, err
	}
	defer func() { _ = disk.Close() }()
	if layout.room, err = tree.NewRoom(disk, request.Disk); err != nil {
		return domain.Download{}, err
	}
	ctx, watchdog := watch(ctx, f.clock, f.stall)
	defer watchdog.stop()

	node, err := f.schemes.open(ctx, request)
	if err != nil {
		return domain.Download{}, watchdog.explain(err)
	}
	defer node.Close()
	if err := layout.admit(node); err != nil {
		return domain.Download{}, err
	}
	if found, want := node.Info().ModTime().UnixMilli(), request.Source.Modified; found != want && want != domain.AnyTime {
		return domain.Download{}, fmt.Errorf("the source has changed on src filesystem: its modification time is %s, and the request expects %s",
			describeMillis(found), describeMillis(want))
	}
	var download domain.Download
	if request.Original != nil {
		download.Origin = originOf(node, request.User)
	}
	content := counted(node, request.Progress)
	if request.Digest && !node.Info().IsDir() {
		layout.digest = newDigest(content, layout.form(request.Source), request.Known)
		content = layout.digest
	}
	if download.Bytes, err = layout.place(dir, content, watchdog.progress); err != nil {
		return domain.Download{}, watchdog.explain(err)
	}
	if d := layout.digest; d != nil {
		download.Content, download.Skipped = d.content(), d.skipped
	}
	return download, nil
}

// originOf judges a directory by itself, and not by what it holds.
func originOf(node source.Node, user string) domain.Origin {
	return domain.Origin{
		Owned:     user != "" && node.Owner() == user,
		Public:    source.CheckReadable(node.Info()) == nil && node.Reachable(),
		Directory: node.Info().IsDir(),
	}
}

func describeMillis(millis int64) string {
	return fmt.Sprintf("%d (%s)", millis, time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05.000Z"))
}

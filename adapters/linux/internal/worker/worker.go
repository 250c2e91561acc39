// Package worker is the process that fetches and unpacks for one uid. Archives and
// remote servers are untrusted, so their bytes are parsed with only that uid's rights.
// It never forks, so no file that it is still writing can be held open by a child (ETXTBSY).
package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

	"bobbin/adapters/fetch"
	"bobbin/adapters/kerberos"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/wire"
	"bobbin/domain"
)

// Name is a worker's argv[0]. Its uid, gid and supplementary groups follow.
const Name = "bobbin-worker"

// The descriptors that a worker starts with.
const (
	requestsFD = 3
	openerFD   = 4
)

// Request asks for a download into the directory that comes with it. Without a directory or a Pull, it is a ping.
type Request struct {
	Source     domain.Source
	Visibility domain.Visibility
	User       string
	// Tokens is the application's token file. A PUBLIC download has the node's Kerberos and Keytab instead.
	Tokens   []byte
	Kerberos *kerberos.Options
	Keytab   []byte
	// Settings are the same in all requests.
	Settings map[string]string
	// Delegated means that local files are opened by the warden, over the second socket.
	Delegated bool
	// Upload means that the directory holds [EntryDir] for the download, and [OriginalDir] for an archive's own bytes.
	Upload bool
	// Digest and Known are as in [fetch.Request].
	Digest bool
	Known  []domain.Content
	Disk   domain.DiskRules
	// Progress, unless zero, is the id under which the download's progress is written to the standard output.
	Progress domain.ResourceID
	// Pull is for an image. Only a part of that needs a directory. A source of the type FILE is a config.json, whose Auth is wanted.
	Pull *fetch.Pull
}

// The directories of a download that is to be uploaded.
const (
	EntryDir    = "entry"
	OriginalDir = "original"
)

// Main serves requests until the warden goes.
func Main(args []string) error {
	if err := dropRoot(args); err != nil {
		return err
	}
	opener, err := wire.Dial[string, bool](os.NewFile(openerFD, "opener"))
	if err != nil {
		return err
	}
	s := server{opener: opener}
	_, err = wire.Serve(os.NewFile(requestsFD, "requests"), s.answer)
	return err
}

// dropRoot is done here and not before exec, since only root may be able to read the binary.
func dropRoot(args []string) error {
	if len(args) < 2 {
		return errors.New("a worker needs a uid and a gid")
	}
	ids := make([]int, len(args))
	for i, arg := range args {
		id, err := strconv.ParseUint(arg, 10, 32)
		if err != nil {
			return err
		}
		ids[i] = int(id)
	}
	return sandbox.Become(safefs.Owner{UID: uint32(ids[0]), GID: uint32(ids[1])}, ids[2:]...)
}

type server struct {
	opener  *wire.Client[string, bool]
	once    sync.Once
	fetcher *fetch.Fetcher
	login   lentLogin
}

func (s *server) serve(ctx context.Context, request Request, dir *os.File) (answer Response, err error) {
	s.once.Do(func() { s.fetcher = fetch.New(fetch.Options{Settings: request.Settings}) })
	download := fetch.Request{
		Source: request.Source, Visibility: request.Visibility, User: request.User, Tokens: request.Tokens, Login: s.login.update(request), Disk: request.Disk,
		Pull: request.Pull, Digest: request.Digest, Known: request.Known,
	}
	if request.Progress != 0 {
		download.Progress = reportProgress(os.Stdout, request.Progress)
	}
	if request.Delegated {
		download.Open = func(path string) (*os.File, error) {
			_, file, err := s.opener.Call(ctx, path, nil)
			return file, err
		}
	}
	switch {
	case dir != nil:
		answer.Download, err = s.fetch(ctx, download, request.Upload, dir)
	case request.Source.Type == domain.Manifest:
		answer.Download.Image, err = s.fetcher.Resolve(ctx, download)
	default:
		answer.Auth, err = s.fetcher.Auth(ctx, download, request.Pull.Image.Host)
	}
	return answer, err
}

func (s *server) fetch(ctx context.Context, download fetch.Request, upload bool, dir *os.File) (done domain.Download, _ error) {
	// By its path the directory is read-only here, and may be out of reach.
	root, err := os.OpenRoot(fmt.Sprintf("/proc/self/fd/%d", dir.Fd()))
	if err != nil {
		return done, err
	}
	defer root.Close()
	if download.Pull != nil {
		return s.fetcher.FetchPart(ctx, root, download)
	}
	if upload {
		if download.Original, err = root.OpenRoot(OriginalDir); err != nil {
			return done, err
		}
		defer download.Original.Close()
		if root, err = root.OpenRoot(EntryDir); err != nil {
			return done, err
		}
		defer root.Close()
	}
	return s.fetcher.Fetch(ctx, root, download)
}

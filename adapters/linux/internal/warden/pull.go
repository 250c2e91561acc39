package warden

import (
	"context"
	"path"
	"time"

	"bobbin/adapters/fetch"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/worker"
	"bobbin/domain"
	"bobbin/domain/images"
)

// recountEvery is how long a layer counts as whole. A count of its files takes longer than all the rest of a launch.
const recountEvery = time.Minute

// preparePull gives a download for an image what its origin wants. The node's worker makes it, since tenants share the result.
func (w *Warden) preparePull(ctx context.Context, request domain.Fetch, tokens []byte, download *worker.Request) (err error) {
	at := request.Pull.Image.Reference()
	download.Pull, download.Delegated = &fetch.Pull{Image: at}, w.config.CallerFiles && at.Origin == images.File
	switch at.Origin {
	case images.Store:
		return w.lendLogin(ctx, download, "hdfs")
	case images.Registry:
		download.Tokens = tokens
		download.Pull.Auth, err = w.readAuth(ctx, request, tokens)
	}
	return err
}

// readAuth has the tenant's own worker read the config.json that a launch names, if any.
func (w *Warden) readAuth(ctx context.Context, request domain.Fetch, tokens []byte) (string, error) {
	pull := request.Pull
	if pull.Image.ClientConfig == (domain.Source{}) {
		return "", nil
	}
	a, err := w.enter(pull.Tenant, request.For)
	if err != nil {
		return "", err
	}
	defer a.leave()
	answer, err := w.workers.ask(ctx, a, request.Tag, worker.Request{
		Source: pull.Image.ClientConfig, Visibility: domain.Application, User: pull.Tenant.User, Tokens: tokens,
		Settings: w.config.FileSystems, Delegated: w.config.CallerFiles, Pull: &fetch.Pull{Image: pull.Image.Reference()},
	}, nil)
	return answer.Auth, err
}

func (w *Warden) resolve(ctx context.Context, request domain.Fetch, download worker.Request) (domain.Download, error) {
	a := w.enterAsNode()
	defer a.leave()
	return w.workers.fetch(ctx, a, request.Tag, download, nil)
}

// checkParts is checkTargets for an image. An entry's own time says when its files were last counted.
func (w *Warden) checkParts(ctx context.Context, parts []domain.CacheEntry) error {
	var due []domain.Link
	for _, part := range parts {
		if w.checkInService(part.Disk) != nil || !w.isCounted(part) {
			due = append(due, domain.Link{Target: part})
		}
	}
	if err := w.checkTargets(ctx, due); err != nil {
		return err
	}
	for _, link := range due {
		_ = in(w.disks.local[link.Target.Disk], cachePath(link.Target), func(cache safefs.Dir) error { // or it is counted again
			cache.Touch(entryName(link.Target), safefs.JustWritten)
			return nil
		})
	}
	return nil
}

func (w *Warden) isCounted(part domain.CacheEntry) bool {
	counted, _ := workOn(w.disks.hangs, part.Disk, func() (bool, error) {
		disk, name := w.disks.local[part.Disk], w.entryPath(part)
		if _, err := disk.Stat(name); err != nil {
			return false, err
		}
		entry, err := disk.Stat(path.Dir(name))
		return err == nil && time.Since(entry.ModTime()).Abs() < recountEvery, err
	})
	return counted
}

package warden

import (
	"context"
	"errors"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/linux/internal/tagfile"
	"bobbin/domain"
	"bobbin/domain/tags"
)

var errUntagged = errors.New("network tagging is off")

// checkNetwork refuses what this host cannot do, before anything has been made.
func (w *Warden) checkNetwork() error {
	c := &w.config
	tagging, shaping := c.Tagging.File != "", c.Shaping.Interface != ""
	switch {
	case !tagging && !shaping:
		return nil
	case tagging && !w.privileged:
		return errors.New("network tagging is on, and needs root: without it a container has no cgroup of its own")
	case !w.privileged:
		return errors.New("bandwidth shaping is on, and needs root")
	}
	host, err := studyNetwork()
	if err == nil && shaping {
		err = host.checkShaping(tagging)
	}
	if err != nil || !tagging {
		return err
	}
	byClassID, byPath, err := host.mechanisms(c.Tagging.By)
	w.tagger.byPath = byPath
	if byClassID {
		w.tagger.own = host.classes
	}
	return err
}

func (w *Warden) openTags() (err error) {
	t := &w.tagger
	if w.config.Tagging.File == "" {
		return nil
	}
	t.prepared = map[tags.Tag]bool{}
	if t.own != "" {
		t.classes = t.own.Child(treeName(w.config.StateDir))
	}
	t.warden, w.provisions = w, append(w.provisions, t)
	before := len(w.branches)
	t.file, err = tagfile.Open(tagfile.Options{File: w.config.Tagging.File, Prepare: t.prepare, Warn: w.warn, Clock: clock.New()})
	// Rules that were loaded for an earlier cgroup of the same name match nothing, and look no different.
	if err == nil && len(w.branches) > before && !w.config.Temporary {
		w.warn("network tags have new cgroups in " + string(w.cgroups) + "; firewall rules that match by path work only if they are loaded from now on")
	}
	return err
}

func (w *Warden) warn(text string) {
	if w.config.Warn != nil {
		w.config.Warn(text)
	}
}

// WatchTags implements [ports.Host].
func (w *Warden) WatchTags(ctx context.Context, request domain.WatchTags) (domain.TagFile, error) {
	if w.tagger.file == nil {
		return domain.TagFile{}, errUntagged
	}
	return w.tagger.file.Await(ctx, request.Known)
}

// Reload has the mapping file read again.
func (w *Warden) Reload(context.Context) error {
	if w.tagger.file == nil {
		return errUntagged
	}
	w.tagger.file.Reload()
	return nil
}

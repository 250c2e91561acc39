package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"bobbin/adapters/fetch/internal/oci"
	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/squashfs"
	"bobbin/adapters/fetch/internal/tree"
	"bobbin/adapters/internal/fsconf"
	"bobbin/domain"
	"bobbin/domain/images"
)

// The keys in [Options.Settings] that say where runC's store is.
const (
	StoreKey     = "yarn.nodemanager.runtime.linux.runc.image-toplevel-dir"
	StoreTagsKey = "yarn.nodemanager.runtime.linux.runc.image-tag-to-manifest-plugin.hdfs-hash-file"
	LocalTagsKey = "yarn.nodemanager.runtime.linux.runc.image-tag-to-manifest-plugin.local-hash-file"
)

// fileAt returns a request, with the node's rights, for a file at or beneath a URL.
func fileAt(request Request, url string, names ...string) Request {
	at := fsconf.ParsePlace(url)
	request.Source = domain.Source{Scheme: at.Scheme, Authority: at.Authority, Path: path.Join(at.Path, path.Join(names...)), Modified: domain.AnyTime}
	request.Visibility, request.Tokens, request.Open = domain.Private, nil, nil
	return request
}

func (f *Fetcher) resolveStored(ctx context.Context, request Request) (*domain.Image, error) {
	hash, err := f.hashOfTag(ctx, request, strings.TrimPrefix(request.Pull.Image.Path, "/"))
	if err != nil {
		return nil, err
	}
	top := f.schemes.settings.Get(StoreKey)
	var digests []string
	manifest := fileAt(request, top, "manifests", hash)
	err = f.read(ctx, manifest, func(file io.Reader) (err error) {
		digests, err = oci.StoredParts(file)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", manifest.Source, err)
	}
	image := &domain.Image{}
	for i, digest := range digests {
		hash := strings.TrimPrefix(digest, "sha256:")
		part, kind := fileAt(request, top, "layers", hash+".sqsh"), domain.Layer
		if i == 0 {
			part, kind = fileAt(request, top, "config", hash), domain.ImageConfig
		}
		node, err := f.openPublic(ctx, part)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", part.Source, err)
		}
		part.Source.Modified, part.Source.Type = node.Info().ModTime().UnixMilli(), kind
		node.Close()
		image.Parts = append(image.Parts, part.Source)
	}
	return image, nil
}

// hashOfTag prefers the worker's own list, as Hadoop does. A name that neither has must be a hash itself.
func (f *Fetcher) hashOfTag(ctx context.Context, request Request, tag string) (hash string, _ error) {
	var lists []string
	if local := f.schemes.settings.Get(LocalTagsKey); local != "" {
		lists = append(lists, "file://"+local)
	}
	if shared := f.schemes.settings.Get(StoreTagsKey); shared != "" {
		lists = append(lists, shared)
	}
	for _, list := range lists {
		err := f.read(ctx, fileAt(request, list), func(file io.Reader) (err error) {
			hash, err = oci.HashOfTag(file, tag)
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s: %w", list, err)
		} else if hash != "" {
			return hash, nil
		}
	}
	if !images.IsHash(tag) {
		return "", fmt.Errorf("the tag is not in %s", strings.Join(lists, " or "))
	}
	return tag, nil
}

// openPublic opens a part of the store, which all tenants will share.
func (f *Fetcher) openPublic(ctx context.Context, request Request) (source.Node, error) {
	request.Visibility, request.Tokens, request.Open = domain.Public, nil, nil
	node, err := f.schemes.open(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := source.CheckReadable(node.Info()); err != nil {
		node.Close()
		return nil, err
	}
	return node, nil
}

// placeStored can verify only a config. A layer is named after the tar that it was made from.
func (f *Fetcher) placeStored(ctx context.Context, w *tree.Writer, request Request) error {
	node, err := f.openPublic(ctx, request)
	if err != nil {
		return err
	}
	defer node.Close()
	if node.Info().ModTime().UnixMilli() != request.Source.Modified {
		return source.ErrChanged
	}
	name, content := request.Source.Name(), source.NewContent(counted(node, request.Progress), w.Progress)
	if request.Source.Type == domain.ImageConfig {
		return placeConfig(w, name, oci.Verified(content, "sha256:"+name))
	}
	file, err := w.Spool(content, node.Info().Size())
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := cmp.Or(file.Wait(), w.Descend(name)); err != nil {
		return err
	}
	return squashfs.Unpack(w, file)
}

package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"slices"
	"strings"

	"bobbin/adapters/fetch/internal/archive"
	"bobbin/adapters/fetch/internal/oci"
	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/tree"
	"bobbin/domain"
	"bobbin/domain/images"
)

// PlainRegistriesKey lists the registries that may speak HTTP, besides those on loopback.
const PlainRegistriesKey = "bobbin.images.plain-http-registries"

// Pull is the image that a [Request] for a manifest or a part belongs to.
type Pull struct {
	Image images.Reference
	// Auth, unless empty, is from [Fetcher.Auth], and takes the place of the request's tokens.
	Auth string
}

// Auth reads the config.json that a request names, and returns what that has for a registry.
func (f *Fetcher) Auth(ctx context.Context, request Request, registry string) (auth string, err error) {
	ctx, watchdog := watch(ctx, f.clock, f.stall)
	defer watchdog.stop()
	err = f.read(ctx, request, func(file io.Reader) (err error) {
		auth, err = oci.AuthInConfig(file, registry)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("the client config %s: %w", request.Source, watchdog.explain(err))
	}
	return auth, nil
}

func (f *Fetcher) read(ctx context.Context, request Request, use func(io.Reader) error) error {
	node, err := f.schemes.open(ctx, request)
	if err != nil {
		return err
	}
	defer node.Close()
	return use(source.NewContent(node, ctx.Err))
}

// Resolve asks an image's origin what the image consists of.
func (f *Fetcher) Resolve(ctx context.Context, request Request) (*domain.Image, error) {
	ctx, watchdog := watch(ctx, f.clock, f.stall)
	defer watchdog.stop()
	at := request.Pull.Image
	if at.Origin == images.Store {
		return f.resolveStored(ctx, request)
	}
	origin, done, err := f.originOf(ctx, request)
	if err != nil {
		return nil, err
	}
	defer done()
	digests, err := origin.Parts()
	if err != nil {
		return nil, watchdog.explain(err)
	}
	image := &domain.Image{}
	for _, digest := range digests {
		image.Parts = append(image.Parts, domain.Source{Scheme: string(at.Origin), Authority: at.Host, Path: "/" + digest, Type: domain.Layer})
	}
	image.Parts[0].Type = domain.ImageConfig
	return image, nil
}

func (f *Fetcher) originOf(ctx context.Context, request Request) (_ oci.Origin, done func(), err error) {
	at, auth := request.Pull.Image, request.Pull.Auth
	if at.Origin == images.File {
		if request.Open == nil {
			return nil, nil, errors.New("this node takes no image from a file")
		}
		saved, err := oci.OpenSaved(at.Path, request.Open)
		if err != nil {
			return nil, nil, err
		}
		return saved, saved.Close, nil
	}
	if auth == "" {
		if auth, err = oci.AuthInTokens(request.Tokens, at.Host); err != nil {
			return nil, nil, err
		}
	}
	mayBePlain := isLoopback(at.Host) || slices.Contains(f.schemes.settings.List(PlainRegistriesKey), at.Host)
	registry, err := oci.NewRegistry(ctx, f.schemes.web, at, auth, mayBePlain)
	return registry, func() {}, err
}

func isLoopback(registry string) bool {
	host, _, _ := strings.Cut(registry, ":")
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// FetchPart is [Fetcher.Fetch] for a layer, which becomes a directory for an overlay, or for a config, which becomes the JSON of an [images.Config].
func (f *Fetcher) FetchPart(ctx context.Context, dir *os.Root, request Request) (domain.Download, error) {
	disk, err := dir.Open(".")
	if err != nil {
		return domain.Download{}, err
	}
	defer func() { _ = disk.Close() }()
	room, err := tree.NewRoom(disk, request.Disk)
	if err != nil {
		return domain.Download{}, err
	}
	ctx, watchdog := watch(ctx, f.clock, f.stall)
	defer watchdog.stop()
	w := tree.NewWriter(dir, publicModes, limits, watchdog.progress).Within(room)
	if request.Pull.Image.Origin == images.Store {
		err = f.placeStored(ctx, w, request)
	} else {
		err = f.placeBlob(ctx, w, request)
	}
	if err := cmp.Or(err, w.Close()); err != nil {
		return domain.Download{}, watchdog.explain(err)
	}
	return domain.Download{Bytes: w.Bytes()}, nil
}

func (f *Fetcher) placeBlob(ctx context.Context, w *tree.Writer, request Request) error {
	digest := request.Source.Name()
	if !images.IsDigest(digest) {
		return errors.New("it has no digest")
	}
	origin, done, err := f.originOf(ctx, request)
	if err != nil {
		return err
	}
	defer done()
	blob, err := origin.Open(digest, func(content io.Reader, size int64) io.Reader {
		return &metered{content: content, size: size, alive: w.Progress, tell: request.Progress}
	})
	if err != nil {
		return err
	}
	defer blob.Close()
	if request.Source.Type == domain.ImageConfig {
		return placeConfig(w, digest, blob)
	}
	if err := w.Descend(digest); err != nil {
		return err
	}
	if err := archive.Layer(w, archive.Input{Content: blob, Size: source.UnknownSize}); err != nil {
		return preferDigest(err, blob)
	}
	_, err = io.Copy(io.Discard, blob) // only its end verifies it
	return err
}

// preferDigest reads on a little after a layer has proved unsound, since a wrong digest would be the cause.
func preferDigest(failure error, blob io.Reader) error {
	const mostWasted = 256 << 20
	if _, isNodes := errors.AsType[*domain.CallError](failure); isNodes {
		return failure
	}
	if _, err := io.CopyN(io.Discard, blob, mostWasted); errors.Is(err, oci.ErrWrongDigest) {
		return err
	}
	return failure
}

func placeConfig(w *tree.Writer, name string, content io.Reader) error {
	config, err := oci.ReadConfig(content)
	if err != nil {
		return err
	}
	return w.File(tree.Entry{Name: name, Size: int64(len(config))}, bytes.NewReader(config))
}

// metered bounds a blob, and reports its progress.
type metered struct {
	content    io.Reader
	done, size int64
	alive      func() error
	tell       func(done, total int64)
}

func (m *metered) Read(p []byte) (int, error) {
	if m.done > limits.Bytes {
		return 0, fmt.Errorf("%w: the limit is %d bytes", tree.ErrTooLarge, limits.Bytes)
	}
	n, err := m.content.Read(p)
	if m.done += int64(n); m.tell != nil {
		m.tell(m.done, m.size)
	}
	return n, cmp.Or(err, m.alive())
}

package oci

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	spec "github.com/opencontainers/image-spec/specs-go/v1"

	"bobbin/adapters/fetch/internal/archive"
)

// Saved is an image in an OCI layout, or as "docker save" has written it. Either may be a directory or a tar.
type Saved struct {
	top    *os.File
	folder folder
	// name chooses among several images.
	name string
}

// OpenSaved takes PATH or PATH#NAME.
func OpenSaved(place string, open func(string) (*os.File, error)) (*Saved, error) {
	s := &Saved{}
	var err error
	s.top, err = open(place)
	if at := strings.LastIndexByte(place, '#'); err != nil && at >= 0 {
		place, s.name = place[:at], place[at+1:]
		s.top, err = open(place)
	}
	if err != nil {
		return nil, err
	}
	info, err := s.top.Stat()
	if err == nil && info.IsDir() {
		s.folder = directory(place, open)
	} else if err == nil {
		s.folder, err = archived(s.top, info.Size())
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close follows that of its blobs.
func (s *Saved) Close() { _ = s.top.Close() }

func (s *Saved) open(name string) (io.ReadCloser, error) {
	file, _, err := s.folder(name)
	return file, err
}

func blobPath(digest string) string { return "blobs/" + strings.Replace(digest, ":", "/", 1) }

func (s *Saved) isLayout() bool {
	file, err := s.open(spec.ImageIndexFile)
	if err == nil {
		file.Close()
	}
	return err == nil
}

// Parts implements [Origin].
func (s *Saved) Parts() ([]string, error) {
	if !s.isLayout() {
		parts, _, err := s.listOld()
		return parts, err
	}
	var index document
	if err := readDocument(s.open, spec.ImageIndexFile, &index); err != nil {
		return nil, err
	}
	named, err := choose(index.Manifests, s.name, func(m spec.Descriptor) []string {
		return []string{m.Annotations["io.containerd.image.name"], m.Annotations[spec.AnnotationRefName]}
	})
	if err != nil {
		return nil, err
	}
	digest, err := forThisHost(named)
	if err != nil {
		return nil, err
	}
	return readParts(func(digest string) (io.ReadCloser, error) { return s.open(blobPath(digest)) }, digest)
}

// choose returns those that have a name. Without one, all must have the same names.
func choose[T any](all []T, wanted string, namesOf func(T) []string) (chosen []T, _ error) {
	var known []string
	for _, each := range all {
		names := slices.DeleteFunc(namesOf(each), func(name string) bool { return name == "" })
		if wanted == "" || slices.ContainsFunc(names, func(name string) bool { return name == wanted || strings.HasSuffix(name, "/"+wanted) }) {
			chosen = append(chosen, each)
		}
		if len(names) > 0 && !slices.Contains(known, names[0]) {
			known = append(known, names[0])
		}
	}
	switch {
	case len(all) == 0:
		return nil, errors.New("it holds no image")
	case len(chosen) == 0 || wanted == "" && len(known) > 1:
		return nil, fmt.Errorf("choose one of its images as PATH#NAME; it has %.300s", strings.Join(known, ", "))
	default:
		return chosen, nil
	}
}

// oldImage is an entry of the manifest.json that Docker wrote before it took up OCI's layout.
type oldImage struct {
	Config           string
	RepoTags, Layers []string
}

// listOld returns the parts, and the file of each. A layer goes by the digest of its plain tar, which the config has.
func (s *Saved) listOld() (parts, files []string, err error) {
	var all []oldImage
	if err := readDocument(s.open, "manifest.json", &all); err != nil {
		return nil, nil, fmt.Errorf(`it is neither an OCI layout nor what "docker save" writes: %w`, err)
	}
	if all, err = choose(all, s.name, func(image oldImage) []string { return image.RepoTags }); err != nil {
		return nil, nil, err
	}
	file, err := s.open(path.Clean(all[0].Config))
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	var config configFile
	content, err := readAll(file)
	if err == nil {
		err = decode(bytes.NewReader(content), &config)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("its config: %w", err)
	}
	parts = append([]string{fmt.Sprintf("sha256:%x", sha256.Sum256(content))}, config.RootFS.DiffIDs...)
	if files = append([]string{all[0].Config}, all[0].Layers...); len(files) != len(parts) {
		return nil, nil, fmt.Errorf("it has %d layers, and its config has digests for %d", len(files)-1, len(parts)-1)
	}
	return parts, files, checkParts(parts)
}

// Open implements [Origin].
func (s *Saved) Open(digest string, meter Meter) (Blob, error) {
	if !s.isLayout() {
		return s.openOld(digest, meter)
	}
	file, size, err := s.folder(blobPath(digest))
	if err != nil {
		return Blob{}, err
	}
	return Blob{Reader: Verified(meter(file, size), digest), Closer: file}, nil
}

func (s *Saved) openOld(digest string, meter Meter) (Blob, error) {
	parts, files, err := s.listOld()
	at := slices.Index(parts, digest)
	if err != nil || at < 0 {
		return Blob{}, errors.Join(err, errors.New("the image has changed"))
	}
	file, size, err := s.folder(path.Clean(files[at]))
	if err != nil {
		return Blob{}, err
	}
	plain, err := archive.Inflated(bufio.NewReader(meter(file, size)))
	if err != nil {
		file.Close()
		return Blob{}, err
	}
	return Blob{Reader: Verified(plain, digest), Closer: file}, nil
}

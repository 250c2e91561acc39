package oci

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
)

// mostArchived bounds the entries of an archive of images.
const mostArchived = 100_000

// folder is a directory, or a tar of one. It opens a regular file, and says how long that is.
type folder func(name string) (io.ReadCloser, int64, error)

func directory(top string, open func(string) (*os.File, error)) folder {
	return func(name string) (io.ReadCloser, int64, error) {
		if !fs.ValidPath(name) {
			return nil, 0, fmt.Errorf("it lists %.300q, which leads outside it", name)
		}
		file, err := open(path.Join(top, name))
		if err != nil {
			return nil, 0, err
		}
		info, err := file.Stat()
		if err != nil || !info.Mode().IsRegular() {
			file.Close()
			return nil, 0, errors.Join(err, fmt.Errorf("%.300q is not a regular file", name))
		}
		return file, info.Size(), nil
	}
}

// archived reads only the headers.
func archived(file io.ReaderAt, size int64) (folder, error) {
	type extent struct{ offset, size int64 }
	extents, links := map[string]extent{}, map[string]string{}
	whole := io.NewSectionReader(file, 0, size)
	for entries, count := tar.NewReader(whole), 0; ; count++ {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil || count == mostArchived {
			return nil, errors.New("it is neither a directory nor a whole, plain tar of at most 100,000 entries; decompress it if it is compressed")
		}
		switch name := path.Clean(header.Name); header.Typeflag {
		case tar.TypeReg:
			offset, _ := whole.Seek(0, io.SeekCurrent) // a section always knows
			extents[name] = extent{offset, header.Size}
		case tar.TypeSymlink: // as "docker save" writes a layer that it has already
			links[name] = path.Join(path.Dir(name), header.Linkname)
		}
	}
	return func(name string) (io.ReadCloser, int64, error) {
		if target, isLink := links[name]; isLink {
			name = target
		}
		at, found := extents[name]
		if !found {
			return nil, 0, fmt.Errorf("it has no %.300q", name)
		}
		return io.NopCloser(io.NewSectionReader(file, at.offset, at.size)), at.size, nil
	}, nil
}

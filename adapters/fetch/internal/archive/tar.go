package archive

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"bobbin/adapters/fetch/internal/tree"
)

const (
	bufferSize = 64 << 10

	// GNU tar's own types, which archive/tar does not name.
	typeDumpDir      = 'D'
	typeContinuation = 'M'
	typeVolumeLabel  = 'V'
)

// unpackTar goes by the content, not the suffix, to tell whether it is compressed.
func unpackTar(w *tree.Writer, in Input) error { return untar(w, in, decompressed, writeTarEntry) }

type entryWriter func(w *tree.Writer, header *tar.Header, content io.Reader) error

func untar(w *tree.Writer, in Input, decompress decompressor, write entryWriter) error {
	stream, err := expand(in.Content, w.Limits(), decompress)
	if err != nil {
		return diagnose(err)
	}
	inflated := readAhead(stream)
	defer inflated.stop()
	archive := newTarReader(inflated)
	if found, err := writeTarEntries(w, archive, write); err != nil {
		if archive.stream.offset <= tarBlock && !found && isSound(inflated) {
			return notATar(stream.outerKind, archive.stream.head)
		}
		return diagnose(err)
	}
	// The checksum comes after the last entry, and a download is only verified at its end.
	_, err = io.Copy(io.Discard, io.MultiReader(inflated, stream.raw))
	return diagnose(err)
}

// isSound reports whether a stream can give more, or has come to its proper end.
func isSound(stream io.Reader) bool {
	_, err := stream.Read(make([]byte, 1))
	return err == nil || errors.Is(err, io.EOF)
}

// notATar says why a file has no first header. If it was decompressed, outer is its kind and head is from within.
func notATar(outer string, head []byte) error {
	const takes = "its name calls for a tar archive, plain or compressed by gzip"
	kind := kindOf(head)
	switch {
	case outer == zipKind:
		return fmt.Errorf("the file is %s, and %s", outer, takes)
	case kind != "" && kind != tarKind && outer != "":
		return fmt.Errorf("the file is %s, and what that holds is %s; %s", outer, kind, takes)
	case kind != "" && kind != tarKind:
		return fmt.Errorf("the file is %s, and %s", kind, takes)
	case len(head) == 0:
		return errEmpty
	case len(head) < tarBlock && (kind == tarKind || strings.Contains(string(head), "\x00\x00\x00\x00")):
		return diagnose(io.ErrUnexpectedEOF)
	case kind == tarKind:
		return diagnose(tar.ErrHeader)
	default:
		return errors.New("the file is no tar archive: it does not begin with a header")
	}
}

// writeTarEntries reports whether it has found a header.
func writeTarEntries(w *tree.Writer, archive tarReader, write entryWriter) (found bool, _ error) {
	for ; ; found = true {
		header, err := archive.next()
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return found, err
		}
		if err := w.CheckRoom(0, header.Size); err != nil { // even an entry that makes no file has to be read past
			return true, fmt.Errorf("%.300q: %w", header.Name, err)
		}
		if err := write(w, header, archive); err != nil {
			return true, err
		}
	}
}

func writeTarEntry(w *tree.Writer, header *tar.Header, content io.Reader) error {
	return writeTarEntryAs(w, header, 0, content)
}

// writeTarEntryAs takes a type that it does not know for a file, as POSIX says.
func writeTarEntryAs(w *tree.Writer, header *tar.Header, mode fs.FileMode, content io.Reader) error {
	entry := tree.Entry{Name: header.Name, Modified: header.ModTime, Mode: mode}
	switch header.Typeflag {
	case tar.TypeDir, typeDumpDir:
		return w.Dir(entry)
	case tar.TypeSymlink:
		return w.Symlink(entry, header.Linkname)
	case tar.TypeLink:
		return w.Link(entry, header.Linkname)
	case tar.TypeFifo:
		return w.FIFO(entry)
	case tar.TypeXGlobalHeader, typeVolumeLabel:
		return nil
	case tar.TypeChar, tar.TypeBlock:
		return fmt.Errorf("%.300q: a resource cannot hold a device", header.Name)
	case typeContinuation:
		return fmt.Errorf("%.300q: it goes on from an earlier volume, so the archive is only a part of one", header.Name)
	}
	if strings.HasSuffix(header.Name, "/") { // as tars wrote a directory before it had a type
		return w.Dir(entry)
	}
	entry.Size, entry.Sparse = header.Size, isSparse(header)
	return w.File(entry, content)
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

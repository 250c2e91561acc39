package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/tree"
)

const (
	// maxZipIndex bounds the central directory, which archive/zip holds in
	// memory. It has room for a million entries with names of 180 bytes.
	maxZipIndex = 256 << 20

	maxLinkTarget = 4095
)

// zipUnpacker unpacks zips and jars.
type zipUnpacker struct {
	// backslashes part a name that has no slash, as they do for Hadoop in a zip and not in a jar.
	backslashes bool
	// wanted, unless nil, chooses entries by their names.
	wanted func(name string) bool
}

// unpack puts a stream in a temporary file, since only the index at the end of a zip says which entries are links.
func (u zipUnpacker) unpack(w *tree.Writer, in Input) error {
	if file, isOnDisk := in.Content.(*tree.Growing); isOnDisk {
		return u.unpackFile(w, file, in.From)
	}
	spool, err := w.Spool(in.Content, in.Size)
	if err != nil {
		return err
	}
	err = u.unpackFile(w, spool, in.From)
	return cmp.Or(spool.Close(), err)
}

func (u zipUnpacker) unpackFile(w *tree.Writer, file *tree.Growing, from source.Reopen) error {
	end := &tail{file: file, from: from}
	err := u.writeEntries(w, file, end)
	return cmp.Or(end.verify(), diagnose(err))
}

// writeEntries goes by the index, unless there is none for the entries with which the file begins.
func (u zipUnpacker) writeEntries(w *tree.Writer, file *tree.Growing, end *tail) error {
	start := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), bufferSize)
	head, _ := start.Peek(tarBlock) // the next read meets a failure again
	rationed := &rationedReader{file: end}
	rationed.left.Store(maxZipIndex)
	index, err := zip.NewReader(rationed, file.Size())
	end.settle()
	rationed.left.Store(math.MaxInt64)
	switch kind := kindOf(head); {
	case errors.Is(err, tree.ErrTooLarge):
		return err
	case len(head) == 0:
		return errEmpty
	case err == nil && kind != tarKind && (!begins(start, localSignature) || hasFirstEntry(index, head)):
		if err := u.writeIndexed(w, index); kind != zipKind || !errors.Is(err, zip.ErrFormat) {
			return err
		}
		fallthrough // writers that lack zip64 put sizes in the index that have wrapped round
	case kind == zipKind, strings.HasPrefix(localSignature, string(head)):
		return u.writeStreamed(w, &zipStream{in: start})
	case kind != "":
		return fmt.Errorf("the file is %s, and its name calls for a zip archive", kind)
	default:
		return errors.New("the file is no zip archive: it has neither an entry at its start nor an index at its end")
	}
}

// hasFirstEntry tells a zip's own index from that of another, which is joined to it or stored in it.
func hasFirstEntry(index *zip.Reader, head []byte) bool {
	var first localHeader
	length, err := binary.Decode(head, binary.LittleEndian, &first)
	return err == nil && slices.ContainsFunc(index.File, func(member *zip.File) bool {
		offset, err := member.DataOffset()
		return err == nil && offset == int64(length)+int64(first.NameLength)+int64(first.ExtraLength)
	})
}

// choose gives an entry its proper name, and reports whether it is wanted.
func (u zipUnpacker) choose(header *zip.FileHeader) bool {
	header.Name = zipName(header)
	if u.backslashes && !strings.Contains(header.Name, "/") {
		header.Name = strings.ReplaceAll(header.Name, `\`, "/")
	}
	return u.wanted == nil || u.wanted(header.Name)
}

func (u zipUnpacker) writeIndexed(w *tree.Writer, index *zip.Reader) error {
	// The index gives every size, so too large an archive is refused before any work.
	var chosen []*zip.File
	var total int64
	for _, member := range index.File {
		if !u.choose(&member.FileHeader) {
			continue
		}
		chosen = append(chosen, member)
		total += zipSize(&member.FileHeader)
		if err := w.CheckRoom(int64(len(chosen)), total); err != nil {
			return err
		}
	}
	for _, member := range chosen {
		if err := writeZipEntry(w, index, member); err != nil {
			return cmp.Or(w.Flush(), err) // an earlier entry may have failed too
		}
	}
	return w.Flush()
}

func isZipDir(member *zip.File) bool {
	return strings.HasSuffix(member.Name, "/") || member.Mode().IsDir() && member.UncompressedSize64 == 0
}

func (u zipUnpacker) writeStreamed(w *tree.Writer, stream *zipStream) error {
	for {
		header, content, err := stream.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		wanted := u.choose(header)
		entry := tree.Entry{Name: header.Name, Modified: zipTime(header), Size: -1}
		switch {
		case !wanted:
			err = w.Skip(content)
		case strings.HasSuffix(header.Name, "/"):
			err = cmp.Or(w.Dir(entry), w.Skip(content))
		default:
			err = w.File(entry, content)
		}
		if err != nil {
			return err
		}
	}
}

// zipSize caps a claimed size, so that adding it to an accepted total cannot overflow.
func zipSize(header *zip.FileHeader) int64 {
	return int64(min(header.UncompressedSize64, math.MaxInt64/2))
}

// writeZipEntry has other cores inflate a file, since each entry is compressed by itself.
func writeZipEntry(w *tree.Writer, index *zip.Reader, member *zip.File) error {
	entry := tree.Entry{Name: member.Name, Modified: zipTime(&member.FileHeader)}
	if isZipDir(member) {
		return w.Dir(entry)
	}
	entry.Size = zipSize(&member.FileHeader)
	content, err := openZipEntry(index, member)
	if err != nil {
		return fmt.Errorf("%.300q: %w", member.Name, err)
	}
	if member.Mode()&fs.ModeSymlink == 0 || entry.Size > maxLinkTarget {
		return w.FileLater(entry, content)
	}
	target, err := io.ReadAll(content)
	if err != nil {
		return fmt.Errorf("%q: %w", member.Name, err)
	}
	// Some packers follow a link, and yet record its mode.
	if len(target) == 0 || bytes.ContainsAny(target, "\x00\n") {
		return w.File(entry, bytes.NewReader(target))
	}
	return w.Symlink(entry, string(target))
}

// openZipEntry returns a stream that holds nothing which must be closed.
func openZipEntry(index *zip.Reader, member *zip.File) (io.Reader, error) {
	header := &member.FileHeader
	if err := checkMethod(header); err != nil {
		return nil, err
	}
	if header.Method != zip.Store { // anew for each, since archive/zip shows a decompressor no header
		index.RegisterDecompressor(header.Method, func(compressed io.Reader) io.ReadCloser {
			return io.NopCloser(&inflation{header: header, compressed: compressed})
		})
	}
	content, err := member.Open()
	return content, unexpected(err)
}

// rationedReader fails once it has read too much.
type rationedReader struct {
	file io.ReaderAt
	left atomic.Int64
}

func (r *rationedReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.left.Add(-int64(len(p))) < 0 {
		return 0, fmt.Errorf("%w: the limit for a zip's index is %d bytes", tree.ErrTooLarge, maxZipIndex)
	}
	return r.file.ReadAt(p, offset)
}

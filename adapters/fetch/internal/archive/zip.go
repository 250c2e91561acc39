package archive

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"bobbin/adapters/fetch/internal/tree"
)

const (
	// maxZipIndex bounds the central directory, which archive/zip holds in
	// memory. It has room for a million entries with names of 180 bytes.
	maxZipIndex = 256 << 20

	maxLinkTarget = 4096
	flagEncrypted = 0x1
)

// unpackZip puts a stream in a temporary file, since only the index at the end of
// a zip says which entries are links, or are there at all.
func unpackZip(w *tree.Writer, in Input) error {
	file, isFile := in.Content.(*os.File)
	if !isFile {
		spool, err := w.Spool(in.Content, in.Size)
		if err != nil {
			return err
		}
		defer func() { _ = spool.Close() }()
		file = spool
	}
	return diagnose(writeZipEntries(w, file, func(string) bool { return true }))
}

func writeZipEntries(w *tree.Writer, file *os.File, wanted func(name string) bool) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	rationed := &rationedReader{file: file, left: maxZipIndex}
	archive, err := zip.NewReader(rationed, info.Size())
	if err != nil {
		return err
	}
	rationed.left = math.MaxInt64
	archive.RegisterDecompressor(zip.Deflate, new(inflater).open)

	// The index gives every size, so too large an archive is refused before any work.
	var chosen []*zip.File
	var total int64
	for _, member := range archive.File {
		if member.Name = zipName(&member.FileHeader); !wanted(member.Name) {
			continue
		}
		chosen = append(chosen, member)
		total += zipSize(member)
		if err := w.CheckRoom(int64(len(chosen)), total); err != nil {
			return err
		}
	}
	for _, member := range chosen {
		if err := writeZipEntry(w, member); err != nil {
			return err
		}
	}
	return nil
}

// zipSize caps a claimed size, so that adding it to an accepted total cannot overflow.
func zipSize(member *zip.File) int64 { return int64(min(member.UncompressedSize64, math.MaxInt64/2)) }

func writeZipEntry(w *tree.Writer, member *zip.File) error {
	entry := tree.Entry{Name: member.Name, Modified: zipTime(&member.FileHeader)}
	if strings.HasSuffix(member.Name, "/") || member.Mode().IsDir() && member.UncompressedSize64 == 0 {
		return w.Dir(entry)
	}
	content, err := openZipEntry(member)
	if err != nil {
		return fmt.Errorf("%q: %w", member.Name, err)
	}
	defer func() { _ = content.Close() }()
	if member.Mode()&fs.ModeSymlink == 0 {
		entry.Size = zipSize(member)
		return w.File(entry, content)
	}
	// A target that is cut short here is still too long for the kernel to accept.
	target, err := io.ReadAll(io.LimitReader(content, maxLinkTarget))
	if err != nil {
		return fmt.Errorf("%q: %w", member.Name, err)
	}
	return w.Symlink(entry, string(target))
}

func openZipEntry(member *zip.File) (io.ReadCloser, error) {
	if member.Flags&flagEncrypted != 0 {
		return nil, errors.New("it is encrypted with a password")
	}
	content, err := member.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fmt.Errorf("its compression method, %d, is not supported; use deflate", member.Method)
	}
	return content, err
}

// rationedReader fails once it has read too much.
type rationedReader struct {
	file io.ReaderAt
	left int64
}

func (r *rationedReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, fmt.Errorf("%w: the limit for a zip's index is %d bytes", tree.ErrTooLarge, maxZipIndex)
	}
	return r.file.ReadAt(p, offset)
}

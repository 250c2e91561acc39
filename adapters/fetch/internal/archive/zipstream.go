package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"time"
)

const (
	localSignature      = "PK\x03\x04"
	descriptorSignature = "PK\x07\x08"
	indexSignature      = "PK\x01\x02"
	endSignature        = "PK\x05\x06"

	// flagDescriptor says that the checksum and the sizes follow the data.
	flagDescriptor = 0x8
	extraZip64     = 0x0001
	sizeInZip64    = 0xffffffff
)

// localHeader comes before each entry's name, extra fields and data.
type localHeader struct {
	Signature                          [4]byte
	Version, Flags, Method, Time, Date uint16
	CRC, PackedSize, Size              uint32
	NameLength, ExtraLength            uint16
}

func (h *localHeader) modified() time.Time {
	day, clock := int(h.Date), int(h.Time)
	return time.Date(1980+day>>9, time.Month(day>>5&15), day&31, clock>>11, clock>>5&63, clock&31*2, 0, time.UTC)
}

// zipStream reads a zip from its start, without the index, as Hadoop does.
type zipStream struct {
	in       *bufio.Reader
	inflater inflater
}

// next returns io.EOF at the index, or at the file's end. The entry before must have been read to its own.
func (z *zipStream) next() (*zip.FileHeader, io.Reader, error) {
	switch signature, _ := z.in.Peek(len(localSignature)); { // the next read meets a failure again
	case string(signature) == indexSignature, string(signature) == endSignature:
		return nil, nil, io.EOF
	case !bytes.HasPrefix([]byte(localSignature), signature):
		return nil, nil, zip.ErrFormat
	}
	var local localHeader
	if err := binary.Read(z.in, binary.LittleEndian, &local); err != nil {
		return nil, nil, err
	}
	variable := make([]byte, int(local.NameLength)+int(local.ExtraLength))
	if _, err := io.ReadFull(z.in, variable); err != nil {
		return nil, nil, unexpected(err)
	}
	header := &zip.FileHeader{
		Name: string(variable[:local.NameLength]), Extra: variable[local.NameLength:], CreatorVersion: creatorUnknown << 8,
		Flags: local.Flags, Method: local.Method, Modified: local.modified(), CRC32: local.CRC,
		CompressedSize64: uint64(local.PackedSize), UncompressedSize64: uint64(local.Size),
	}
	if sizes := extraField(header, extraZip64); local.PackedSize == sizeInZip64 && len(sizes) >= 16 {
		header.UncompressedSize64 = binary.LittleEndian.Uint64(sizes)
		header.CompressedSize64 = binary.LittleEndian.Uint64(sizes[8:])
	}
	content, err := z.open(header)
	if err != nil {
		return nil, nil, fmt.Errorf("%.300q: %w", header.Name, err)
	}
	return header, content, nil
}

func (z *zipStream) open(header *zip.FileHeader) (io.Reader, error) {
	if err := checkMethod(header); err != nil {
		return nil, err
	}
	entry := &streamedEntry{in: z.in, header: header, checksum: crc32.NewIEEE()}
	compressed := z.in
	switch endsItself := header.Method == zip.Deflate || header.Method == methodDeflate64; {
	case header.Flags&flagDescriptor == 0, !endsItself && header.CompressedSize64 > 0:
		entry.packed = &io.LimitedReader{R: z.in, N: int64(header.CompressedSize64)}
		compressed = z.inflater.buffer(entry.packed)
	case !endsItself:
		return nil, fmt.Errorf("only the zip's index could say where it ends: %w", io.ErrUnexpectedEOF)
	}
	entry.content = z.inflater.open(header, compressed)
	return entry, nil
}

// streamedEntry is verified at its end.
type streamedEntry struct {
	in     *bufio.Reader
	header *zip.FileHeader
	// packed is nil unless the header gives the entry's length.
	packed   *io.LimitedReader
	content  io.Reader
	checksum hash.Hash32
	err      error
}

func (e *streamedEntry) Read(p []byte) (n int, _ error) {
	if e.err != nil {
		return 0, e.err
	}
	n, e.err = e.content.Read(p)
	e.checksum.Write(p[:n])
	if errors.Is(e.err, io.EOF) {
		e.err = e.finish()
	}
	return n, e.err
}

// finish returns io.EOF if the entry is sound.
func (e *streamedEntry) finish() (err error) {
	if e.packed != nil {
		_, err = io.CopyN(io.Discard, e.packed, e.packed.N)
	}
	if err == nil && e.header.Flags&flagDescriptor != 0 {
		err = e.readDescriptor()
	}
	switch {
	case err != nil:
		return unexpected(err)
	case e.checksum.Sum32() != e.header.CRC32:
		return zip.ErrChecksum
	default:
		return io.EOF
	}
}

func (e *streamedEntry) readDescriptor() error {
	const shortSizes, longSizes = 8, 16
	if begins(e.in, descriptorSignature) {
		_, _ = e.in.Discard(len(descriptorSignature)) // they have been seen
	}
	if err := binary.Read(e.in, binary.LittleEndian, &e.header.CRC32); err != nil {
		return err
	}
	// Writers of long sizes do not all say so, but a signature or the end comes next.
	sizes := shortSizes
	if ahead, _ := e.in.Peek(shortSizes + 2); len(ahead) == shortSizes+2 && !bytes.HasSuffix(ahead, []byte("PK")) {
		sizes = longSizes
	}
	_, err := e.in.Discard(sizes)
	return err
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

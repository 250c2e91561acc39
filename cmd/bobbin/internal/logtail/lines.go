package logtail

import (
	"bytes"
	"io"
)

const (
	pieceBytes = 64 << 10
	// mostTailBytes bounds the memory for the last lines of a log that can be read only from its start.
	mostTailBytes = 64 << 20
)

// startOfLastLines reads a file backwards. A last line counts whether or not it has its end.
func startOfLastLines(file io.ReaderAt, size int64, lines int) int64 {
	if lines == 0 {
		return size
	}
	buffer := make([]byte, pieceBytes)
	for end := size - 1; end > 0; {
		start := max(end-pieceBytes, 0)
		n, _ := file.ReadAt(buffer[:end-start], start) // the copy fails too
		for piece := buffer[:n]; bytes.IndexByte(piece, '\n') >= 0; {
			piece = piece[:bytes.LastIndexByte(piece, '\n')]
			if lines--; lines == 0 {
				return start + int64(len(piece)) + 1
			}
		}
		end = start
	}
	return 0
}

func copyLastLines(out io.Writer, in io.Reader, lines int) error {
	if lines == AllLines {
		_, err := io.Copy(out, in)
		return err
	}
	var kept bytes.Buffer
	for {
		n, err := kept.ReadFrom(io.LimitReader(in, max(int64(kept.Len()), pieceBytes)))
		size := int64(kept.Len())
		kept.Next(int(max(startOfLastLines(bytes.NewReader(kept.Bytes()), size, lines), size-mostTailBytes)))
		if err != nil {
			return err
		} else if n == 0 {
			_, err := kept.WriteTo(out)
			return err
		}
	}
}

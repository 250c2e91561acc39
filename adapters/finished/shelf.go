package finished

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"bobbin/domain"
)

const (
	fileSuffix       = ".jsonl"
	unfinishedSuffix = ".new"
	// longestLine is above a record whose every byte is escaped.
	longestLine = 4 << 20
	// A file takes a block, and a row counts for so much that the index stays small.
	fileWeight = 4096
	rowWeight  = 1024
)

// entry is one line of a file: an application, a refusal's summary, or a container's summary and detail.
type entry struct {
	App     *App     `json:",omitempty"`
	Summary *Summary `json:",omitempty"`
	Detail  *Detail  `json:",omitempty"`
}

// detailMark can be in no string, whose quotes are escaped.
const detailMark = `,"Detail":{`

// headOf returns a line up to its detail.
func headOf(line []byte) []byte {
	head, _, _ := bytes.Cut(line, []byte(detailMark))
	return head
}

// parseHead reads all of a line but its detail, which is most of it.
func parseHead(line []byte) (e entry, _ error) {
	if head := headOf(line); len(head) < len(line) {
		line = slices.Concat(head, []byte("}"))
	}
	err := json.Unmarshal(line, &e)
	return e, err
}

// key orders the rows of a shelf. A container that was refused, and then started, has two.
type key struct {
	seq     int64
	attempt int32
	refused bool
}

func keyOf(s *Summary) key {
	return key{seq: s.ID.Seq, attempt: s.ID.Attempt.Seq, refused: s.Ending == domain.Refused}
}

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.attempt, other.attempt), cmp.Compare(k.seq, other.seq), falseFirst(k.refused, other.refused))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

// row is where the last line about a container lies.
type row struct {
	key
	ended              int64 // in milliseconds since 1970
	offset             int64
	length, headLength int32
	times              int32
	// ending is a place in endings, or -1.
	ending int8
}

var endings = domain.Endings()

func (r *row) endedAs() domain.Ending {
	if r.ending < 0 {
		return ""
	}
	return endings[r.ending]
}

// shelf is one application's file, and its index.
type shelf struct {
	App
	rows   []row
	latest time.Time
	// Its lines are the first written bytes of the file, and then those that are unwritten.
	written   int64
	unwritten []byte
}

func (s *shelf) fileName() string { return dirName + "/" + s.ID.String() + fileSuffix }

func (s *shelf) size() int64 { return s.written + int64(len(s.unwritten)) }

func (s *shelf) weight() int64 { return fileWeight + max(s.size(), rowWeight*int64(len(s.rows))) }

func (s *shelf) lastNews() time.Time {
	if s.Finished.After(s.latest) {
		return s.Finished
	}
	return s.latest
}

func (s *shelf) hasContainers() bool {
	return slices.ContainsFunc(s.rows, func(r row) bool { return !r.refused })
}

func (s *shelf) idOf(r *row) domain.ContainerID {
	return domain.ContainerID{Attempt: domain.AttemptID{App: s.ID, Seq: r.attempt}, Seq: r.seq}
}

func (s *shelf) find(k key) (at int, found bool) {
	return slices.BinarySearchFunc(s.rows, k, func(r row, k key) int { return r.compare(k) })
}

// index notes a line that is about to be the last.
func (s *shelf) index(e entry, line []byte) {
	if e.Summary == nil {
		return
	}
	r := row{
		key: keyOf(e.Summary), ended: e.Summary.Ended.UnixMilli(), ending: int8(slices.Index(endings, e.Summary.Ending)), times: int32(e.Summary.Times),
		offset: s.size(), length: int32(len(line)), headLength: int32(len(headOf(line))),
	}
	if at, found := s.find(r.key); found {
		s.rows[at] = r
	} else {
		s.rows = slices.Insert(s.rows, at, r)
	}
	if news := cmp.Or(e.Summary.Ended, time.Now()); news.After(s.latest) {
		s.latest = news
	}
}

// load passes over lines that a crash has torn. A last one without an end is written over.
func (s *shelf) load(dir *os.Root) error {
	file, err := dir.Open(s.fileName())
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, longestLine)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n'); end >= 0 {
			return end + 1, data[:end], nil
		}
		return 0, nil, nil
	})
	for ; lines.Scan(); s.written += int64(len(lines.Bytes())) + 1 {
		switch e, torn := parseHead(lines.Bytes()); {
		case torn != nil:
		case e.App != nil && e.App.ID == s.ID:
			s.App = *e.App
		case e.Summary != nil && e.Summary.ID.App() == s.ID:
			s.index(e, lines.Bytes())
		}
	}
	return lines.Err()
}

func (s *shelf) flush(dir *os.Root) error {
	if len(s.unwritten) == 0 {
		return nil
	}
	file, err := create(dir, s.fileName(), 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(s.unwritten, s.written)
	if err = errors.Join(err, file.Close()); err == nil {
		s.written, s.unwritten = s.size(), nil
	}
	return err
}

func create(dir *os.Root, name string, flags int) (*os.File, error) {
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && dir.Mkdir(dirName, 0o700) == nil {
		return create(dir, name, flags)
	}
	return file, err
}

// halve writes the file anew, with the half that is likeliest to be asked for: what has gone wrong, and then what is newest.
func (s *shelf) halve(dir *os.Root) error {
	isDull := func(r *row) bool { return r.refused || r.endedAs() == domain.Succeeded }
	rows := slices.SortedFunc(slices.Values(s.rows), func(a, b row) int {
		return cmp.Or(falseFirst(isDull(&a), isDull(&b)), cmp.Compare(b.ended, a.ended), b.compare(a.key))
	})
	room := s.weight() / 2
	rows = slices.DeleteFunc(rows, func(r row) bool {
		room -= max(int64(r.length), rowWeight)
		return room < 0
	})
	slices.SortFunc(rows, func(a, b row) int { return a.compare(b.key) })
	unfinished := s.fileName() + unfinishedSuffix
	size, err := s.copyTo(dir, unfinished, rows)
	if err == nil {
		err = dir.Rename(unfinished, s.fileName())
	}
	if err != nil {
		_ = dir.Remove(unfinished) // or else the next start does
		return err
	}
	s.rows, s.written, s.unwritten = slices.Clone(rows), size, nil
	return nil
}

// copyTo gives the rows their places in the new file.
func (s *shelf) copyTo(dir *os.Root, name string, rows []row) (size int64, _ error) {
	line, err := json.Marshal(entry{App: &s.App})
	if err != nil {
		return 0, err
	}
	file, err := create(dir, name, os.O_TRUNC)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	r, out := &reader{dir: dir}, bufio.NewWriter(file)
	defer r.close()
	write := func(line []byte) {
		_, _ = out.Write(line) // the flush fails too
		_ = out.WriteByte('\n')
		size += int64(len(line)) + 1
	}
	write(line)
	for i := range rows {
		if line, err = r.read(s, rows[i].offset, rows[i].length); err != nil {
			return 0, err
		}
		rows[i].offset = size
		write(line)
	}
	return size, errors.Join(out.Flush(), file.Sync())
}

// reader keeps the last shelf's file open.
type reader struct {
	dir  *os.Root
	of   *shelf
	file *os.File
}

func (r *reader) read(s *shelf, offset int64, length int32) (_ []byte, err error) {
	if offset >= s.written {
		return s.unwritten[offset-s.written:][:length], nil
	}
	if r.of != s {
		r.close()
		if r.file, err = r.dir.Open(s.fileName()); err != nil {
			return nil, err
		}
		r.of = s
	}
	line := make([]byte, length)
	_, err = r.file.ReadAt(line, offset)
	return line, err
}

func (r *reader) close() {
	if r.of != nil {
		r.file.Close()
		r.of = nil
	}
}

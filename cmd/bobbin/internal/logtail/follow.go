package logtail

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"bobbin/adapters/control"
	"bobbin/domain/inert"
)

// heldLog is an open file, so that none of it is lost when it is rotated or deleted.
type heldLog struct {
	name   string
	file   *os.File
	offset int64
	// last has the bytes before the offset, by which a file that has been emptied and has grown again is noticed.
	last []byte
	// replaced means that another file has its name, and replaces that this is such a one.
	replaced, replaces bool
}

func (p *Printer) open(ctx context.Context, log control.Log) (*heldLog, error) {
	file, err := p.Node.OpenLog(ctx, log)
	if err != nil {
		return nil, err
	}
	h := &heldLog{name: log.Name, file: file}
	if p.Lines != AllLines {
		h.offset = startOfLastLines(file, h.size(), p.Lines)
	}
	h.last = h.before()
	return h, nil
}

func (h *heldLog) size() int64 {
	size, _ := h.file.Seek(0, io.SeekEnd) // a read fails too
	return size
}

func (h *heldLog) isSameFile(other *heldLog) bool {
	a, errA := h.file.Stat()
	b, errB := other.file.Stat()
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func (h *heldLog) before() []byte {
	last := make([]byte, min(h.offset, 256))
	n, _ := h.file.ReadAt(last, h.offset-int64(len(last))) // one that has shrunk gives less
	return last[:n]
}

func (h *heldLog) copyTo(out io.Writer) error {
	n, err := io.Copy(out, io.NewSectionReader(h.file, h.offset, max(h.size()-h.offset, 0)))
	if n > 0 {
		h.offset += n
		h.last = h.before()
	}
	return err
}

// hold opens a log that is new, or whose name may have gone to another file.
func (p *Printer) hold(ctx context.Context, log control.Log) error {
	named := slices.IndexFunc(p.held, func(h *heldLog) bool { return h.name == log.Name && !h.replaced })
	if named >= 0 && p.held[named].size() == log.Size {
		return nil
	}
	opened, err := p.open(ctx, log)
	if err != nil {
		p.sayOnce(err.Error()) // it is tried again for as long as it is listed
		return nil
	}
	if named >= 0 {
		p.held[named].replaced, opened.replaces = true, true
	}
	if same := slices.IndexFunc(p.held, opened.isSameFile); same >= 0 {
		p.held[same].name, p.held[same].replaced = log.Name, false
		return opened.file.Close()
	}
	if p.held = append(p.held, opened); len(p.held) > mostFollowed {
		return fmt.Errorf("%s has more than %d logs; name the one to follow", p.Container, mostFollowed)
	}
	return nil
}

// catchUp reads a file that has been replaced to its end, before the one that has its name.
func (p *Printer) catchUp() error {
	for _, h := range p.held {
		if h.replaces {
			p.Say(inert.Line(h.name) + " has been replaced, and the new file follows")
		} else if !bytes.Equal(h.before(), h.last) {
			p.Say(inert.Line(h.name) + " has been cut short, and follows from its start")
			h.offset, h.last = 0, nil
		}
		h.replaces = false
		if err := h.copyTo(p.under(h.name)); err != nil {
			return err
		}
	}
	p.held = slices.DeleteFunc(p.held, func(h *heldLog) bool { return h.replaced && h.file.Close() == nil })
	return nil
}

package aggregator

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"strconv"

	"bobbin/adapters/aggregator/internal/tfile"
	"bobbin/adapters/internal/javaser"
	"bobbin/ports"
)

const aclKey = "APPLICATION_ACL"

// utf returns texts as Java writes them. The core and the listing keep all short enough for that.
func utf(texts ...string) (b []byte) {
	for _, text := range texts {
		b = javaser.AppendUTF(b, text)
	}
	return b
}

// writeTFile writes a version, the ACLs and the owner, then a record for each container: each log's name, length and bytes.
func (u *upload) writeTFile(ctx context.Context, out io.Writer) (int64, error) {
	var acls []byte
	for _, kind := range []string{viewers, modifiers} {
		if acl, set := u.acls()[kind]; set {
			acls = append(acls, utf(kind, acl)...)
		}
	}
	file := tfile.NewWriter(out, u.options.Compress)
	var err error
	add := func(key string, fill func(io.Writer) error) {
		if err == nil {
			err = file.Append(utf(key), fill)
		}
	}
	add("VERSION", constant(binary.BigEndian.AppendUint32(nil, 1)))
	add(aclKey, constant(acls))
	add("APPLICATION_OWNER", constant(utf(u.Tenant.User)))
	reader := u.newReader()
	for _, container := range u.chosen {
		add(container.Container.String(), func(value io.Writer) error { return u.writeRecord(ctx, value, container.Files, reader) })
	}
	if err != nil {
		return 0, err
	}
	return file.Finish()
}

func (u *upload) writeRecord(ctx context.Context, value io.Writer, logs []ports.LogFile, reader *reader) error {
	for _, log := range logs {
		if err := u.copyLog(ctx, log, reader, func(name string) (io.Writer, error) {
			return value, constant(utf(name, strconv.FormatInt(log.Size, 10)))(value)
		}); err != nil {
			return err
		}
	}
	return nil
}

func constant(value []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(value)
		return err
	}
}

func (s *search) readTFile(file savedFile) error {
	records, err := tfile.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	acl, err := readViewers(records)
	if err != nil {
		return err
	}
	if err := s.admit(acl); err != nil {
		return err
	}
	record, err := records.Find(utf(s.Container.String()))
	for record != nil && err == nil {
		var name, length string
		if name, length, err = readPair(record); errors.Is(err, io.EOF) {
			return nil
		}
		size, _ := strconv.ParseInt(length, 10, 64)
		content := io.LimitReader(record, size)
		if err == nil {
			err = s.visit(ports.SavedLog{Name: name, Size: size, Modified: file.ModTime(), File: file.Name()}, content)
		}
		if err == nil {
			_, err = io.Copy(io.Discard, content)
		}
	}
	return err
}

func readViewers(records *tfile.Reader) (string, error) {
	record, err := records.Find(utf(aclKey))
	for record != nil && err == nil {
		var kind, acl string
		if kind, acl, err = readPair(record); kind == viewers {
			return acl, err
		}
	}
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	return "", err
}

// readPair returns [io.EOF] at the end of a record.
func readPair(from io.Reader) (first, second string, err error) {
	read := func() string {
		var length uint16
		if err == nil {
			err = binary.Read(from, binary.BigEndian, &length)
		}
		encoded := make([]byte, length)
		if err == nil {
			_, err = io.ReadFull(from, encoded)
		}
		return javaser.DecodeUTF(encoded)
	}
	first, second = read(), read()
	return first, second, err
}

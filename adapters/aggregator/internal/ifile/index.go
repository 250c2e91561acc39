// Package ifile has the index of Hadoop's indexed format for aggregated logs.
//
// A file is a mark, each log compressed by itself, the index as a Java object, the index's length, and the mark again.
package ifile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"time"

	"bobbin/adapters/internal/javaser"
)

// Index describes a file.
type Index struct {
	User, Node string
	// ACLs are by Hadoop's names for them, such as VIEW_APP.
	ACLs map[string]string
	// Compression is "none" or "gz", which means zlib.
	Compression string
	Uploaded    time.Time
	// Logs has those of one container together.
	Logs []Log
}

// Log is where one lies in the file.
type Log struct {
	Container, Name      string
	Modified             time.Time
	Size, Offset, Stored int64
}

// Mark returns the first and last bytes of an application's files.
func Mark(app string) []byte {
	sum := sha256.Sum256([]byte(app))
	return sum[:]
}

const (
	controller = "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController$"
	accessType = "org.apache.hadoop.yarn.api.records.ApplicationAccessType"

	aString, aList, aMap = "Ljava/lang/String;", "Ljava/util/List;", "Ljava/util/Map;"
)

var (
	fileClass   = class("IndexedLogsMeta", 5439875373, "version", "I", "acls", aMap, "compressName", aString, "logMetas", aList, "nodeId", aString, "user", aString)
	uploadClass = class("IndexedPerAggregationLogMeta", 3929298383, "uploadTimeStamp", "J", "logMetas", aMap, "remoteNodeLogFileName", aString)
	logClass    = class("IndexedFileLogMeta", 1,
		"fileCompressedSize", "J", "fileSize", "J", "lastModifiedTime", "J", "startIndex", "J", "containerId", aString, "fileName", aString)
)

func class(name string, version int64, namesAndTypes ...string) *javaser.Class {
	c := &javaser.Class{Name: controller + name, Version: version}
	for pair := range slices.Chunk(namesAndTypes, 2) {
		c.Fields = append(c.Fields, javaser.Field{Name: pair[0], Type: pair[1]})
	}
	return c
}

// Trailer returns all that follows the last log, in a file of that name.
func (x *Index) Trailer(app, fileName string) []byte {
	var acls, containers, logs []any
	for _, kind := range slices.Sorted(maps.Keys(x.ACLs)) {
		acls = append(acls, javaser.Enum{Class: accessType, Name: kind}, x.ACLs[kind])
	}
	for i, log := range x.Logs {
		logs = append(logs, &javaser.Object{Class: logClass, Fields: map[string]any{
			"containerId": log.Container, "fileName": log.Name, "lastModifiedTime": log.Modified.UnixMilli(),
			"fileSize": log.Size, "startIndex": log.Offset, "fileCompressedSize": log.Stored,
		}})
		if i+1 == len(x.Logs) || x.Logs[i+1].Container != log.Container {
			containers, logs = append(containers, log.Container, javaser.List(logs...)), nil
		}
	}
	upload := &javaser.Object{Class: uploadClass, Fields: map[string]any{
		"uploadTimeStamp": x.Uploaded.UnixMilli(), "logMetas": javaser.Map(containers...), "remoteNodeLogFileName": fileName,
	}}
	index := javaser.Marshal(&javaser.Object{Class: fileClass, Fields: map[string]any{
		"version": int64(1), "user": x.User, "nodeId": x.Node, "compressName": x.Compression,
		"acls": javaser.Map(acls...), "logMetas": javaser.List(upload),
	}})
	return append(binary.BigEndian.AppendUint32(index, uint32(len(index))), Mark(app)...)
}

// largestIndex has room for some 100,000 logs.
const largestIndex = 16 << 20

// Read returns the index of a file, with only one container's logs, from all its uploads.
func Read(file io.ReaderAt, size int64, app, container string) (Index, error) {
	end := make([]byte, 4+sha256.Size)
	size -= int64(len(end))
	if _, err := io.ReadFull(io.NewSectionReader(file, max(size, 0), int64(len(end))), end); err != nil {
		return Index{}, err
	}
	length := int64(binary.BigEndian.Uint32(end))
	switch {
	case !bytes.Equal(end[4:], Mark(app)):
		return Index{}, errors.New("it does not end as an indexed file of this application does")
	case length > min(size, largestIndex):
		return Index{}, fmt.Errorf("its index has %d bytes, which is more than the file or than %d MiB", length, largestIndex>>20)
	}
	stream, err := io.ReadAll(io.NewSectionReader(file, size-length, length))
	if err != nil {
		return Index{}, err
	}
	root, _, err := javaser.Unmarshal(stream)
	return decode(root, container), err
}

func decode(root any, container string) Index {
	x := Index{Compression: javaser.Get[string](root, "compressName"), ACLs: map[string]string{}}
	for kind, acl := range pairs(root, "acls") {
		name, _ := kind.(javaser.Enum)
		x.ACLs[name.Name], _ = acl.(string)
	}
	seen := map[*javaser.Object]bool{} // by references, a small stream could list a large thing again and again
	isNew := func(value any) bool {
		object, _ := value.(*javaser.Object)
		was := seen[object]
		seen[object] = true
		return !was
	}
	for _, upload := range javaser.Items(javaser.Get[any](root, "logMetas")) {
		if !isNew(javaser.Get[any](upload, "logMetas")) {
			continue
		}
		for key, logs := range pairs(upload, "logMetas") {
			if id, _ := key.(string); id == container && isNew(logs) {
				x.Logs = append(x.Logs, decodeLogs(container, logs)...)
			}
		}
	}
	return x
}

func decodeLogs(container string, list any) (logs []Log) {
	for _, log := range javaser.Items(list) {
		number := func(field string) int64 { return javaser.Get[int64](log, field) }
		logs = append(logs, Log{
			Container: container, Name: javaser.Get[string](log, "fileName"), Modified: time.UnixMilli(number("lastModifiedTime")),
			Size: number("fileSize"), Offset: number("startIndex"), Stored: number("fileCompressedSize"),
		})
	}
	return logs
}

// pairs goes through a field that is a map.
func pairs(object any, field string) iter.Seq2[any, any] {
	return func(yield func(key, value any) bool) {
		for items := javaser.Items(javaser.Get[any](object, field)); len(items) >= 2 && yield(items[0], items[1]); {
			items = items[2:]
		}
	}
}

// Package pb declares the parts of Hadoop's protobuf messages that Bobbin uses.
//
// The files and their proto package are our own, and neither is part of the encoding.
// Messages and fields keep Hadoop's names, apart from case, underscores and the
// suffix "Proto", so that scenarios/hadoop/wire can hold each against Hadoop's jars.
package pb

//go:generate protoc --proto_path=../.. --go_out=../.. --go_opt=paths=source_relative internal/pb/rpc.proto internal/pb/records.proto internal/pb/containers.proto internal/pb/revisions.proto internal/pb/tracker.proto internal/pb/sharedcache.proto internal/pb/client.proto internal/pb/admin.proto
//go:generate protoc --proto_path=../.. --go_out=../.. --go_opt=paths=source_relative internal/pb/blocks.proto internal/pb/namenode.proto internal/pb/transfer.proto

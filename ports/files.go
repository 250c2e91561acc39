package ports

import (
	"context"
	"io"
	"os"
	"time"

	"bobbin/domain"
)

// LogScope says whose logs are meant. They are found under the tenant's uid and, once handed over, under the node's.
type LogScope struct {
	App    domain.AppID
	Tenant domain.Tenant
	// Container, unless zero, narrows a listing to one.
	Container domain.ContainerID
	// Whole is for an upload, after which the logs may be deleted. The listing then has the stray files too,
	// and fails if there may be any regular file that it lacks: as [domain.Hopeless], unless that could pass.
	Whole bool
	// Shunned lists log directories to leave out.
	Shunned []string
}

// ContainerLogs is what one container has in all the log directories, by name and then in the directories' order.
type ContainerLogs struct {
	Container domain.ContainerID
	Files     []LogFile
}

// LogFile is a regular file in a container's log directory, as it was when it was listed.
type LogFile struct {
	Container domain.ContainerID
	// Disk is one of the configured log directories. Several may have a file of the same name.
	Disk string
	// Name is its path from the container's directory.
	Name     string
	Size     int64
	Modified time.Time
	// Stray means that it lies in no container's directory. It is then listed with the first container, and its Name starts from the application's.
	Stray bool
}

// Path is its path from the application's directory.
func (f LogFile) Path() string {
	if f.Stray {
		return f.Name
	}
	return f.Container.String() + "/" + f.Name
}

// Logs reads containers' logs for a node that has no right to. Links are never logs, nor are others' files unless all may read them.
type Logs interface {
	// ListLogs returns the containers that have a log directory, oldest first. With an error, it still returns what it could read.
	ListLogs(ctx context.Context, scope LogScope) ([]ContainerLogs, error)
	// OpenLog returns a file for the caller to close. If it has gone, the error is [os.ErrNotExist].
	OpenLog(ctx context.Context, scope LogScope, file LogFile) (*os.File, error)
	// RemoveLog removes a file, unless its size or time has changed, or it is open for writing. It reports whether the file is gone.
	RemoveLog(ctx context.Context, scope LogScope, file LogFile) (bool, error)
}

// SavedScope says whose aggregated logs are meant.
type SavedScope struct {
	User      string
	Container domain.ContainerID
}

// SavedLog is one upload of a log. One that has rolled has several.
type SavedLog struct {
	Name     string
	Size     int64
	Modified time.Time
	// File is the name of the aggregated file that has it.
	File string
}

// SavedLogs reads back what this node has aggregated, with the node's own rights.
type SavedLogs interface {
	// ReadSaved calls visit with each log, oldest upload first. Before those of each file, it calls admit with the ACL that the file has.
	// An error of either ends it.
	ReadSaved(ctx context.Context, scope SavedScope, admit func(viewers string) error, visit func(log SavedLog, content io.Reader) error) error
}

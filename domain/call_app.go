package domain

import "time"

// The names of these calls.
const (
	OpThinApp       Op = "thin-app"
	OpRemoveApp     Op = "remove-app"
	OpHandOverApp   Op = "hand-over-app"
	OpRemoveKeptApp Op = "remove-kept-app"
	OpHandOverLogs  Op = "hand-over-logs"
	OpAggregateLogs Op = "aggregate-logs"
	OpRemoveLogs    Op = "remove-logs"
)

// ThinApp deletes some of what an application that has not finished has in its local directories.
type ThinApp struct {
	tells
	App    AppID
	Tenant Tenant
	// WorkDirs names the containers whose kept working directories go.
	WorkDirs []ContainerID
	// Shared is for all that it has beside its resources and its containers' directories.
	Shared bool
}

// Op implements [Call].
func (ThinApp) Op() Op { return OpThinApp }

// Subject implements [Call].
func (c ThinApp) Subject() Subject { return c.App.Subject() }

// RemoveApp deletes an application's local directories.
type RemoveApp struct {
	tells
	App    AppID
	Tenant Tenant
}

// Op implements [Call].
func (RemoveApp) Op() Op { return OpRemoveApp }

// Subject implements [Call].
func (c RemoveApp) Subject() Subject { return c.App.Subject() }

// HandOverApp takes the place of [RemoveApp] when directories are kept for debugging. It moves them
// out of tenants' reach and gives them to the node's account, beside any that it kept for the application before.
type HandOverApp struct {
	tells
	App    AppID
	Tenant Tenant
}

// Op implements [Call].
func (HandOverApp) Op() Op { return OpHandOverApp }

// Subject implements [Call].
func (c HandOverApp) Subject() Subject { return c.App.Subject() }

// RemoveKeptApp deletes what [HandOverApp] kept.
type RemoveKeptApp struct {
	tells
	App AppID
}

// Op implements [Call].
func (RemoveKeptApp) Op() Op { return OpRemoveKeptApp }

// Subject implements [Call].
func (c RemoveKeptApp) Subject() Subject { return c.App.Subject() }

// HandOverLogs gives an application's logs to the node's account, out of tenants' reach. The result is how many bytes they have.
type HandOverLogs struct {
	asks[int64]
	App    AppID
	Tenant Tenant
	// Enough is where the count may stop. With zero, nothing is counted.
	Enough int64 `json:",omitempty"`
}

// Op implements [Call].
func (HandOverLogs) Op() Op { return OpHandOverLogs }

// Subject implements [Call].
func (c HandOverLogs) Subject() Subject { return c.App.Subject() }

// AggregateLogs uploads an application's logs, as its submitter.
type AggregateLogs struct {
	asks[SavedLogs]
	App    AppID
	Tenant Tenant
	// Spec is never nil.
	Spec        *AppSpec
	Credentials LaunchHandle
	// Stamp identifies the last upload, which replaces any with the same stamp and deletes nothing.
	// It is zero for a rolling one, which replaces none and deletes the files that it has saved.
	Stamp time.Time
	// Ended lists the containers whose finished files to take, unless it is Everything, for all that have logs.
	// A rolling upload takes their rolled files too, and those of the Running ones.
	Ended, Running []ContainerID
	Everything     bool
	// Shunned lists the log directories that the application has never used, and that are left alone.
	Shunned []string `json:",omitempty"`
	// ManagerVersion tells where the cluster's readers look. It is empty if the node stops before it has ever registered.
	ManagerVersion string
}

// Op implements [Call].
func (AggregateLogs) Op() Op { return OpAggregateLogs }

// Subject implements [Call].
func (c AggregateLogs) Subject() Subject { return c.App.Subject() }

// Secrets implements [Confidential].
func (c AggregateLogs) Secrets() (LaunchHandle, AppID) { return c.Credentials, c.App }

// RemoveLogs deletes an application's logs.
type RemoveLogs struct {
	tells
	App AppID
	// Shunned is as in [AggregateLogs].
	Shunned []string `json:",omitempty"`
	// Receipt, unless empty, is an upload's. Only the files that it covers may go.
	Receipt string `json:",omitempty"`
}

// Op implements [Call].
func (RemoveLogs) Op() Op { return OpRemoveLogs }

// Subject implements [Call].
func (c RemoveLogs) Subject() Subject { return c.App.Subject() }

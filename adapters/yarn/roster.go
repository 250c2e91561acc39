package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/benbjohnson/clock"
	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/adapters/kerberos"
	"bobbin/domain"
	"bobbin/domain/registry"
)

var applicationClient = ipc.Protocol{Name: "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB", Version: 1}

// RosterOptions configure a [Roster]. All but Addresses are as in [TrackerOptions].
type RosterOptions struct {
	// Addresses has the host:port at which each ResourceManager serves clients.
	Addresses []string
	User      string
	Security  map[string]string
}

// Roster is a [bobbin/ports.Roster]. A call tries each ResourceManager once.
type Roster struct {
	line *line

	mutex sync.Mutex
	// managerID is that of the ResourceManager at the other end of one connection.
	managerID int64
	learntOn  *ipc.Client
}

// NewRoster returns a roster, which connects when it is first used. The login is nil under simple authentication.
func NewRoster(options RosterOptions, login *kerberos.Login) *Roster {
	return &Roster{line: newLine(options.Addresses, kerberos.Dialer{
		Protocol: applicationClient, Settings: options.Security, ServerKey: ManagerPrincipalKey, User: cmp.Or(options.User, "yarn"), Login: login,
	}, clock.New())}
}

// Close drops the connection.
func (r *Roster) Close() { r.line.close() }

func (r *Roster) call(ctx context.Context, method string, request, response proto.Message) (err error) {
	for range max(len(r.line.addresses), 1) {
		err = r.line.call(ctx, method, request, response)
		if exception, answered := errors.AsType[*ipc.RemoteError](err); err == nil || answered && exception.Class != standbyException {
			break
		}
	}
	return err
}

var liveStates = []pb.YarnApplicationState{
	pb.YarnApplicationState_NEW, pb.YarnApplicationState_NEW_SAVING, pb.YarnApplicationState_SUBMITTED,
	pb.YarnApplicationState_ACCEPTED, pb.YarnApplicationState_RUNNING,
}

var endedStates = []pb.YarnApplicationState{pb.YarnApplicationState_FINISHED, pb.YarnApplicationState_FAILED, pb.YarnApplicationState_KILLED}

func decodeAppState(report *pb.ApplicationReport) registry.AppState {
	state := report.GetYarnApplicationState()
	return registry.AppState{
		ID: decodeAppID(report.GetApplicationId()), User: report.GetUser(), Attempt: report.GetCurrentApplicationAttemptId().GetAttemptId(),
		Running: state == pb.YarnApplicationState_RUNNING, Ended: slices.Contains(endedStates, state),
	}
}

// LiveApps implements [bobbin/ports.Roster].
func (r *Roster) LiveApps(ctx context.Context) ([]registry.AppState, error) {
	response := &pb.GetApplicationsResponse{}
	err := r.call(ctx, "getApplications", &pb.GetApplicationsRequest{ApplicationStates: liveStates}, response)
	return convertAll(response.GetApplications(), decodeAppState), err
}

// App implements [bobbin/ports.Roster].
func (r *Roster) App(ctx context.Context, id domain.AppID) (registry.AppState, error) {
	response := &pb.GetApplicationReportResponse{}
	err := r.call(ctx, "getApplicationReport", &pb.GetApplicationReportRequest{ApplicationId: encodeAppID(id)}, response)
	if exception, ok := errors.AsType[*ipc.RemoteError](err); ok && exception.Class == "org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException" {
		err = fmt.Errorf("%s: %w", id, fs.ErrNotExist)
	}
	return decodeAppState(response.GetApplicationReport()), err
}

// Containers implements [bobbin/ports.Roster].
func (r *Roster) Containers(ctx context.Context, attempt domain.AttemptID) (registry.Roll, error) {
	request := &pb.GetContainersRequest{ApplicationAttemptId: encodeAttemptID(attempt)}
	response := &pb.GetContainersResponse{}
	if err := r.call(ctx, "getContainers", request, response); err != nil {
		return registry.Roll{}, err
	}
	id, err := r.identify(ctx) // afterwards: a fail-over in between then only adds doubt
	return registry.Roll{ManagerID: id, Containers: convertAll(response.GetContainers(), func(report *pb.ContainerReport) domain.ContainerID {
		return decodeContainerID(report.GetContainerId())
	})}, err
}

// identify asks for an application's id, which is all that tells a client the ResourceManager's. A fail-over ends the connection.
func (r *Roster) identify(ctx context.Context) (int64, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.line.mu.Lock()
	current := r.line.client
	r.line.mu.Unlock()
	if current == nil || current != r.learntOn {
		response := &pb.GetNewApplicationResponse{}
		if err := r.call(ctx, "getNewApplication", &pb.GetNewApplicationRequest{}, response); err != nil {
			return 0, err
		}
		r.managerID, r.learntOn = response.GetApplicationId().GetClusterTimestamp(), current
	}
	return r.managerID, nil
}

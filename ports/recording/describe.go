package recording

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"reflect"
	"strings"

	"bobbin/domain"
)

// Describe words each effect in a line that says what was decided. Two builds are compared by these
// lines and not by whole effects, so that a field which a later one adds is not a difference in itself.
func Describe(effects []domain.Effect) []string {
	lines := make([]string, len(effects))
	for i, effect := range effects {
		// Text that is not UTF-8 would come back from JSON changed.
		lines[i] = string([]rune(strings.TrimSpace(reflect.TypeOf(effect).Name() + " " + details(effect))))
	}
	return lines
}

func details(effect domain.Effect) string {
	switch e := effect.(type) {
	case domain.Changed:
		return fmt.Sprint(e.Subject, " ", e.From, " -", e.Trigger, "-> ", e.To)
	case domain.Save:
		return e.Record.Subject().String()
	case domain.Erase:
		return e.Subject.String()
	case domain.KeepLaunch:
		return fmt.Sprint(e.Handle)
	case domain.DropLaunch:
		return fmt.Sprint(e.Handle)
	case domain.SetTimer:
		return fmt.Sprint(e.Timer.Subject, " #", e.Timer.Serial, " ", e.After)
	case domain.Reply:
		return reply(e)
	case domain.Register:
		return fmt.Sprint(e.Registration.Apps, " ", containers(e.Registration.Containers))
	case domain.Heartbeat:
		return fmt.Sprint("#", e.Report.ResponseID, " ", containers(e.Report.Containers), health(e.Report.Health))
	case domain.AggregateLogs:
		return fmt.Sprint(e.App, " ", tenant(e.Tenant), " with ", e.Credentials, " rolling ", e.Stamp.IsZero(), " ", len(e.Ended), "+", len(e.Running))
	case domain.Cancel:
		return fmt.Sprint(e.Op, " ", e.Subject)
	case domain.WatchTags:
		return e.Known
	case domain.LookUpGroups:
		return fmt.Sprint(e.Container, " ", e.User)
	case domain.Measure:
		return fmt.Sprint(len(e.Containers))
	case domain.RunScript:
		return e.Script.Path
	case domain.Halt:
		return e.Err
	default:
		return callDetails(effect.(domain.Call))
	}
}

// callDetails names the subject of any call, and more of those that have more to decide.
func callDetails(call domain.Call) string {
	switch e := call.(type) {
	case domain.Claim:
		return tenant(e.Tenant)
	case domain.Fetch:
		return fmt.Sprint(entry(e.Entry), " from ", e.Source, " with ", e.Credentials, " tagged ", e.Tag)
	case domain.Publish:
		return entry(e.Entry)
	case domain.DropOriginal:
		return entry(e.Entry)
	case domain.CheckDisk:
		return e.Disk
	case domain.Weigh:
		return fmt.Sprint(e.Disk, " ", len(e.Occupants))
	case domain.RemoveResource:
		return entry(e.Entry)
	case domain.Launch:
		text := fmt.Sprint(placement(e.Placement), " with ", e.Handle, " in ", e.LocalDirs[0], " and ", e.LogDirs[0], " tagged ", e.Tag)
		for _, link := range e.Links {
			text += fmt.Sprint(" ", link.Target.ID)
		}
		for _, part := range e.Image {
			text += fmt.Sprint(" on ", part.ID)
		}
		return text
	case domain.Await:
		if e.Leftovers {
			return placement(e.Placement) + " and its leftovers"
		}
		return placement(e.Placement)
	case domain.SendSignal:
		return fmt.Sprint(placement(e.Placement), " ", e.Signal)
	case domain.Resize:
		return fmt.Sprint(placement(e.Placement), " to ", e.Capacity.MemoryMB, " MB and ", e.Capacity.VCores, " opportunistic ", e.Opportunistic)
	case domain.LinkResources:
		return fmt.Sprint(placement(e.Placement), " ", len(e.Links))
	case domain.ThinApp:
		return fmt.Sprint(e.App, " ", tenant(e.Tenant), " ", e.WorkDirs, " ", e.Shared)
	case domain.RemoveApp:
		return fmt.Sprint(e.App, " ", tenant(e.Tenant))
	case domain.HandOverLogs:
		return fmt.Sprint(e.App, " ", tenant(e.Tenant))
	case domain.HandOverApp:
		return fmt.Sprint(e.App, " ", tenant(e.Tenant))
	case domain.CheckHost, domain.Unregister:
		return ""
	case interface{ Place() domain.Placement }:
		return placement(e.Place())
	default:
		return call.Subject().String()
	}
}

func tenant(t domain.Tenant) string { return fmt.Sprintf("%s as %d", t.User, t.UID) }

func placement(p domain.Placement) string { return fmt.Sprint(p.Container, " ", tenant(p.Tenant)) }

func entry(e domain.CacheEntry) string {
	return fmt.Sprint(e.ID.Subject(), " ", e.Visibility, " on ", e.Disk)
}

func reply(r domain.Reply) string {
	switch {
	case r.Refusal != nil:
		return fmt.Sprint(r.Call, " refused: ", r.Refusal.Reason)
	case r.Status != nil:
		return fmt.Sprint(r.Call, " ", r.Status.Phase, " ", r.Status.Outcome.Status)
	default:
		return fmt.Sprint(r.Call)
	}
}

// containers sums up the live ones, or an idle node's recording would grow with its containers.
func containers(statuses []domain.ContainerStatus) string {
	var complete strings.Builder
	live, sum := 0, fnv.New32a()
	var id []byte
	for _, s := range statuses {
		if s.Phase == domain.PhaseComplete {
			fmt.Fprint(&complete, ", ", s.ID, " ended with ", s.Outcome.Status)
			continue
		}
		live++
		id = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(id[:0], uint32(s.ID.App().Seq)), uint64(s.ID.Seq))
		_, _ = sum.Write(id)
	}
	return fmt.Sprintf("%d live (%08x)%s", live, sum.Sum32(), &complete)
}

func health(verdict *domain.Health) string {
	if verdict != nil && verdict.Unhealthy {
		return " unhealthy"
	}
	return ""
}

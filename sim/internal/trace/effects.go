package trace

import (
	"cmp"
	"fmt"
	"strings"

	"bobbin/domain"
	"bobbin/domain/inert"
)

var cancellations = map[domain.Op]string{
	domain.OpFetch: "the fetch of @", domain.OpPublish: "the upload of @", domain.OpLaunch: "the launch of @", domain.OpAggregateLogs: "the upload of @'s logs",
}

func (n *node) wordEffect(effect domain.Effect) action {
	a := action{effect: typeName(effect)}
	switch e := effect.(type) {
	case domain.Save:
		a.party, a.text = partyStore, "save "+n.nameOf(e.Record.Subject())
	case domain.Erase:
		a.party, a.text = partyStore, "erase "+n.nameOf(e.Subject)
	case domain.KeepLaunch:
		a.party, a.text = partyStore, fmt.Sprintf("keep launch context %d", e.Handle)
	case domain.DropLaunch:
		a.party, a.text = partyStore, fmt.Sprintf("drop launch context %d", e.Handle)
	case domain.SetTimer:
		a.party, a.text = partyClock, fmt.Sprintf("wake %s in %s", n.nameOf(e.Timer.Subject), e.After)
	case domain.Reply:
		a.party, a.text, a.failed = partyApplication, n.wordReply(e), e.Refusal != nil
	case domain.Cancel:
		a.party, a.text = partyHost, "cancel "+n.fill(cmp.Or(cancellations[e.Op], inert.Line(string(e.Op))+" of @"), e.Subject)
	case domain.Halt:
		a.text, a.failed = "halt"+n.because(e.Err), e.Err != ""
	default:
		a.text = a.effect
		if q, ok := questionOf(effect); ok {
			words := wordsFor(q.op)
			a.party, a.text = words.party, n.fill(words.do, q.subject)+n.wordParticulars(effect)
		}
	}
	return a
}

// wordParticulars says what an effect holds beyond its name and subject.
func (n *node) wordParticulars(effect domain.Effect) string {
	switch e := effect.(type) {
	case domain.Claim:
		return " for " + inert.Line(e.Tenant.User)
	case domain.Fetch:
		if e.Entry.Staged() {
			return " (staged)"
		}
		return " (" + inert.Line(strings.ToLower(string(e.Entry.Visibility))) + ")" + n.wordTenant(e.Entry.Tenant)
	case domain.Launch:
		if len(e.GPUs) > 0 {
			return n.wordTenant(e.Tenant) + " with GPU " + domain.ListMinors(e.GPUs)
		}
		return n.wordTenant(e.Tenant)
	case domain.Resize:
		return wordSize(e.Capacity, e.Opportunistic)
	case domain.CheckHost:
		return " (the warden)"
	case domain.RunScript:
		return " (" + inert.Line(e.Script.Path) + ")"
	case domain.SendSignal:
		return " with " + inert.Line(string(e.Signal))
	case domain.Register:
		return n.wordStatuses(e.Registration.Containers, func(domain.ContainerStatus) bool { return true }) + n.wordLogNews(e.Registration.Logs)
	case domain.Heartbeat:
		return n.wordStatuses(e.Report.Containers, isComplete) + n.wordLogNews(e.Report.Logs) + wordHealth(e.Report.Health)
	case domain.AggregateLogs:
		if e.Stamp.IsZero() {
			return " (rolling)"
		}
		return ""
	default:
		return ""
	}
}

func wordHealth(health *domain.Health) string {
	if health != nil && health.Unhealthy {
		return " (unhealthy)"
	}
	return ""
}

func (n *node) wordLogNews(reports []domain.LogReport) string {
	var text strings.Builder
	for _, report := range reports {
		text.WriteString(" (" + n.nameOf(report.App.Subject()) + "'s logs: " + inert.Line(string(report.Status)) + ")")
	}
	return text.String()
}

func (n *node) wordTenant(tenant domain.Tenant) string {
	if tenant.UID == 0 {
		return ""
	}
	return " as " + n.nameOf(tenant.UID.Subject())
}

func (n *node) wordReply(reply domain.Reply) string {
	switch {
	case reply.Refusal != nil:
		return "refuse (" + inert.Line(string(reply.Refusal.Reason)) + ")" + n.because(reply.Refusal.Message)
	case reply.Status != nil:
		return "reply that " + n.wordStatus(reply.Status)
	default:
		return "reply ok"
	}
}

func (n *node) wordStatuses(statuses []domain.ContainerStatus, wanted func(domain.ContainerStatus) bool) string {
	var told []string
	for i := range statuses {
		if wanted(statuses[i]) {
			told = append(told, n.wordStatus(&statuses[i]))
		}
	}
	if len(told) == 0 {
		return ""
	}
	return ": " + strings.Join(told, ", ")
}

func (n *node) wordStatus(status *domain.ContainerStatus) string {
	name := n.nameOf(status.ID.Subject())
	if isComplete(*status) {
		return fmt.Sprintf("%s ended with %d", name, status.Outcome.Status)
	}
	return name + " is " + inert.Line(string(status.Phase))
}

package trace

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"bobbin/domain"
	"bobbin/domain/inert"
)

func (n *node) wordEvent(event domain.Event) message {
	var self domain.Subject
	switch e := event.(type) {
	case domain.Started:
		return n.message(partyNone, self, "the node starts"+wordRecovery(e))
	case domain.StopRequested:
		return n.message(partyNone, self, "the node is asked to stop")
	case domain.StoreStalled:
		if e.Err == "" {
			return n.message(partyNone, self, "the store can be written again")
		}
		return n.message(partyNone, self, "the store has stalled"+n.because(e.Err))
	case domain.StartCalled:
		return n.call(e.Caller, e.Spec.ID, "starts", " as "+inert.Line(e.Spec.User))
	case domain.StopCalled:
		return n.call(e.Caller, e.Container, "stops", "")
	case domain.StatusCalled:
		return n.call(e.Caller, e.Container, "asks about", "")
	case domain.SignalCalled:
		return n.call(e.Caller, e.Container, "signals", " with "+inert.Line(string(e.Signal)))
	case domain.UpdateCalled:
		return n.call(e.Caller, e.Update.ID, "updates", wordSize(e.Update.Capacity, e.Update.Opportunistic))
	case domain.ReviseCalled:
		return n.call(e.Caller, e.Revision.Container, "asks to "+inert.Line(string(e.Revision.Kind)), "")
	case domain.EnrolCalled:
		return n.message(partyNone, e.Entry.App.Subject(), n.nameOf(e.Entry.App.Subject())+" enrols with "+inert.Line(e.Entry.Service))
	case domain.TimerFired:
		return n.message(partyNone, e.Timer.Subject, n.nameOf(e.Timer.Subject)+" wakes")
	case domain.Done:
		return n.wordAnswer(e)
	default:
		return n.message(partyNone, self, typeName(event))
	}
}

func (n *node) wordAnswer(done domain.Done) message {
	failure, more := done.Why(), ""
	if done.FailedAs(domain.Missing) {
		failure = strings.Join(appendOrder(nil, n, "it lacks", done.Err.Resources), "")
	}
	switch result := done.Result.(type) {
	case domain.ScriptResult:
		more = n.because(result.Output)
	case domain.Download:
		more = " (" + wordBytes(result.Bytes) + ")"
	case domain.SavedLogs:
		more = fmt.Sprintf(" (%d files)", result.Files) + n.because(result.Missed)
	case domain.Space:
		more = " (" + wordBytes(result.FreeBytes) + " free)"
	case domain.Weighing:
		more = " (" + wordBytes(result.Space.FreeBytes) + " free)"
	case domain.TagFile:
		failure = cmp.Or(failure, result.Problem)
	case []string:
		more = n.because(strings.Join(result, ", "))
	case domain.Exit:
		more = wordExit(result)
	case domain.Admission:
		if result.Rejected {
			m := n.message(partyManager, done.Subject, "RM rejects the node"+n.because(result.Message))
			m.failed = true
			return m
		}
	case domain.Orders:
		if failure == "" && hasOrders(&result) {
			return n.message(partyManager, done.Subject, "RM says "+n.wordOrders(&result))
		}
	}
	return n.result(answeredBy(done), failure, more)
}

// nameOfEvent names an answer after its call.
func nameOfEvent(event domain.Event) string {
	if done, is := event.(domain.Done); is {
		return inert.Line(string(done.Op))
	}
	return typeName(event)
}

func typeName(value any) string {
	name := reflect.TypeOf(value).String()
	return name[strings.LastIndexByte(name, '.')+1:]
}

func (n *node) message(from party, id domain.Subject, text string) message {
	return message{text: text, subject: n.subject(id), party: from}
}

func (n *node) call(caller domain.AppID, id domain.ContainerID, verb, rest string) message {
	name := n.nameOf(caller.Subject())
	m := n.message(partyApplication, id.Subject(), name+" "+verb+" "+n.nameOf(id.Subject())+rest)
	m.caller = name
	return m
}

// result words the answer to a call. More is what a success has to add.
func (n *node) result(q question, err, more string) message {
	words := wordsFor(q.op)
	m := n.message(words.party, q.subject, n.fill(words.done, q.subject)+more)
	if err != "" {
		m.text, m.failed = "cannot "+n.fill(words.do, q.subject)+n.because(err), true
	}
	return m
}

func (n *node) because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + n.retell(reason)
}

func wordRecovery(e domain.Started) string {
	switch len(e.Records) {
	case 0:
		return ""
	case 1:
		return " with 1 record"
	default:
		return fmt.Sprintf(" with %d records", len(e.Records))
	}
}

func wordExit(exit domain.Exit) string {
	words := fmt.Sprintf(" with %d", exit.Code)
	if exit.Lost {
		words = " without a code"
	}
	if exit.Leftovers {
		words += ", leaving a process"
	}
	return words
}

func wordSize(capacity domain.Capacity, opportunistic bool) string {
	return fmt.Sprintf(" to %d MB%s", capacity.MemoryMB, map[bool]string{true: ", opportunistic"}[opportunistic])
}

func wordBytes(bytes int64) string {
	const units = "KMGTPE"
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, unit := float64(bytes)/1024, 0
	for ; size >= 1024; unit++ {
		size /= 1024
	}
	return fmt.Sprintf("%s %ciB", strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0"), units[unit])
}

func (n *node) wordOrders(o *domain.Orders) string {
	var orders []string
	if o.Action != "" {
		orders = append(orders, inert.Line(string(o.Action))+n.because(o.Message))
	}
	orders = appendOrder(orders, n, "kill", o.Kill)
	orders = appendOrder(orders, n, "finish", o.Finish)
	orders = appendOrder(orders, n, "forget", o.Forget)
	for _, order := range o.Signals {
		orders = append(orders, "signal "+n.nameOf(order.Container.Subject())+" "+inert.Line(string(order.Signal)))
	}
	for _, update := range o.Updates {
		orders = append(orders, "update "+n.nameOf(update.ID.Subject())+wordSize(update.Capacity, update.Opportunistic))
	}
	if c := o.Capacity; c != nil {
		orders = append(orders, fmt.Sprintf("offer %d MB and %d vcores", c.MemoryMB, c.VCores))
	}
	return strings.Join(orders, "; ")
}

func appendOrder[ID interface{ Subject() domain.Subject }](orders []string, n *node, verb string, ids []ID) []string {
	if len(ids) == 0 {
		return orders
	}
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = n.nameOf(id.Subject())
	}
	return append(orders, verb+" "+strings.Join(names, ", "))
}

package linux

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"

	"bobbin/adapters/linux/internal/wire"
	"bobbin/domain"
	"bobbin/ports"
)

// request is one call from a node to its warden. Without an effect it asks for a survey.
type request struct {
	Effect      domain.Effect
	Secrets     ports.LaunchContext
	Credentials []byte
}

type response struct {
	Survey domain.Survey
	Exit   domain.Exit
	Bytes  int64
}

func init() {
	for _, effect := range []domain.Effect{
		domain.Claim{}, domain.Scrub{}, domain.Launch{}, domain.Await{}, domain.SendSignal{}, domain.RemoveContainer{},
		domain.Fetch{}, domain.RemoveResource{}, domain.RemoveApp{}, domain.HandOverLogs{}, domain.RemoveLogs{},
	} {
		gob.Register(effect)
	}
}

// serve answers a node until it goes. It then cancels the calls that are left, and waits for them.
func serve(host Host, socket *os.File) error {
	wait, err := wire.Serve(socket, func(ctx context.Context, r request, _ *os.File) (answer response, _ *os.File, err error) {
		switch e := r.Effect.(type) {
		case nil:
			answer.Survey, err = host.Survey(ctx)
		case domain.Claim:
			err = host.Claim(ctx, e)
		case domain.Scrub:
			err = host.Scrub(ctx, e)
		case domain.Launch:
			err = host.Launch(ctx, e, &r.Secrets)
		case domain.Await:
			answer.Exit, err = host.Await(ctx, e)
		case domain.SendSignal:
			err = host.SendSignal(ctx, e)
		case domain.RemoveContainer:
			err = host.RemoveContainer(ctx, e)
		case domain.Fetch:
			answer.Bytes, err = host.Fetch(ctx, e, r.Credentials)
		case domain.RemoveResource:
			err = host.RemoveResource(ctx, e)
		case domain.RemoveApp:
			err = host.RemoveApp(ctx, e)
		case domain.HandOverLogs:
			err = host.HandOverLogs(ctx, e)
		case domain.RemoveLogs:
			err = host.RemoveLogs(ctx, e)
		default:
			err = fmt.Errorf("the warden does not do %T", e)
		}
		return answer, nil, err
	})
	wait()
	return err
}

// remote is a warden in another process, as a [Host].
type remote struct {
	client *wire.Client[request, response]
}

// call gives no answer once the warden is lost. The call may or may not have been
// made, and only the next start, which looks at the host, can tell.
func (r remote) call(ctx context.Context, req request) (response, error) {
	answer, _, err := r.client.Call(ctx, req, nil)
	if errors.Is(err, wire.ErrLost) {
		<-ctx.Done()
	}
	return answer, err
}

func (r remote) do(ctx context.Context, effect domain.Effect) error {
	_, err := r.call(ctx, request{Effect: effect})
	return err
}

func (r remote) Survey(ctx context.Context) (domain.Survey, error) {
	answer, err := r.call(ctx, request{})
	return answer.Survey, err
}

func (r remote) Launch(ctx context.Context, e domain.Launch, secrets *ports.LaunchContext) error {
	_, err := r.call(ctx, request{Effect: e, Secrets: *secrets})
	return err
}

func (r remote) Await(ctx context.Context, e domain.Await) (domain.Exit, error) {
	answer, err := r.call(ctx, request{Effect: e})
	return answer.Exit, err
}

func (r remote) Fetch(ctx context.Context, e domain.Fetch, credentials []byte) (int64, error) {
	answer, err := r.call(ctx, request{Effect: e, Credentials: credentials})
	return answer.Bytes, err
}

func (r remote) Claim(ctx context.Context, e domain.Claim) error           { return r.do(ctx, e) }
func (r remote) Scrub(ctx context.Context, e domain.Scrub) error           { return r.do(ctx, e) }
func (r remote) SendSignal(ctx context.Context, e domain.SendSignal) error { return r.do(ctx, e) }
func (r remote) RemoveApp(ctx context.Context, e domain.RemoveApp) error   { return r.do(ctx, e) }
func (r remote) RemoveLogs(ctx context.Context, e domain.RemoveLogs) error { return r.do(ctx, e) }

func (r remote) RemoveContainer(ctx context.Context, e domain.RemoveContainer) error {
	return r.do(ctx, e)
}
func (r remote) RemoveResource(ctx context.Context, e domain.RemoveResource) error {
	return r.do(ctx, e)
}
func (r remote) HandOverLogs(ctx context.Context, e domain.HandOverLogs) error { return r.do(ctx, e) }

package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain/isolation"
)

// confinement is what /proc does not tell of how a container was started. It is the last argument of the
// parent shell, so it costs no write, lasts just as long as the container, and is out of the tenant's reach.
type confinement struct {
	Dir string
	isolation.Seals
	Writable   []string `json:",omitempty"`
	OwnSockets bool     `json:",omitempty"`
}

// NoteConfinement lets [Enter] restrain a guest as it does the command, which must be a shell that ignores one more argument.
func (c *Command) NoteConfinement() {
	noted := confinement{Dir: c.Dir, OwnSockets: c.OwnSockets}
	if c.Root != nil {
		noted.Dir = c.Root.Dir
	} else if c.View != nil {
		noted.Seals = c.View.Seals
		for _, bind := range c.View.Binds {
			if bind.Writable {
				noted.Writable = append(noted.Writable, bind.Target)
			}
		}
	}
	text, _ := json.Marshal(noted) // which has only strings and truths
	c.Args = append(c.Args, string(text))
}

func parseConfinement(cmdline []byte) (noted confinement, _ error) {
	words := bytes.Split(bytes.TrimSuffix(cmdline, []byte{0}), []byte{0})
	if json.Unmarshal(words[len(words)-1], &noted) != nil || noted.Dir == "" {
		return noted, errors.New("an earlier release has started it, and has left no note of what it may do")
	}
	return noted, nil
}

// view must be opened within the container's mounts. A place that has gone, or has become a link, is not writable.
func (c *confinement) view() (view *View, closeAll func()) {
	view = &View{Seals: c.Seals}
	for _, target := range c.Writable {
		if source, err := safefs.PinReal(target); err == nil {
			view.Binds = append(view.Binds, Bind{Source: source, Target: target, Writable: true})
		}
	}
	return view, func() {
		for _, bind := range view.Binds {
			bind.Source.Close()
		}
	}
}

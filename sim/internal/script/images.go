package script

import "time"

// Outage keeps a node from the registry of images.
type Outage struct {
	Node int
	For  time.Duration
}

// Revoke has the registry refuse an image to a submitter from now on.
type Revoke struct{ Image, User string }

func readImage(l *line) Action {
	image := File{Name: l.declare(KindFile), Readers: l.list("readers"), Missing: l.flag("missing", false), Elsewhere: l.flag("elsewhere", false)}
	for _, layer := range l.list("layers") {
		image.Layers = append(image.Layers, l.refer(layer, KindFile))
	}
	if len(image.Layers) == 0 {
		l.complain("an image needs layers=F,G")
	}
	l.scenario.HasImages = true
	return image
}

func (l *line) image() string {
	return read(l, "image", "", func(_, name string) string { return l.refer(name, KindFile) })
}

package swarm

// declareImages gives some seeds two images with a layer in common, of which one is private.
func (w *Writer) declareImages() []string {
	if w.sometimes(4, "images") == "" {
		return nil
	}
	w.images = []string{"open", "closed"}
	return []string{
		"file base", "file extra" + w.sometimes(12, " missing"), "file secret",
		"image open layers=base,extra", "image closed layers=base,secret,base readers=alice,user1",
	}
}

func (w *Writer) image() string {
	if len(w.images) == 0 {
		return ""
	}
	return w.sometimes(2, " image="+pick(w, w.images...))
}

func (w *Writer) troubleImages() string {
	if len(w.images) == 0 {
		return ""
	}
	return pick(w, "outage for=1s"+w.on(), "outage for=30s"+w.on(), "vanish base"+w.on(), "revoke "+pick(w, w.images...)+" user="+w.user())
}

package swarm

func (w *Writer) dutySettings() string {
	var settings string
	if w.queues {
		settings = pick(w, " queue=2", " queue=1", " queue=10", " queue-by-resources")
	}
	return settings + w.sometimes(2, " check-warden") + w.sometimes(4, " scripts=5s", " scripts=1m") +
		w.sometimes(3, " good-percent=80 min-healthy=25", " min-healthy=100") + w.sometimes(3, " log-limit=1M") +
		w.sometimes(2, " guard-disks", " guard-disks", " guard-disks disk-limit=1M")
}

// terms writes what a start asks beyond its program.
func (w *Writer) terms() string {
	terms := w.retries() + w.sometimes(12, " logs=2M") + w.gpuTerms()
	if w.queues {
		return terms + w.sometimes(2, " opportunistic") + w.sometimes(4, " memory=2G")
	}
	return terms + w.sometimes(40, " opportunistic")
}

func (w *Writer) retries() string {
	return w.sometimes(6, " retries=1", " retries=2 retry-pause=200ms", " retries=1 retry-pause=3s")
}

func (w *Writer) update() string {
	return about("update %s" + pick(w, "", " memory=2G", " memory=512M") + w.gpuTerms() + w.sometimes(3, " opportunistic") + w.sometimes(3, " via-rm"))(w)
}

func (w *Writer) revise() string {
	switch kind := pick(w, "restart", "localize", "reinitialize", "reinitialize", "roll-back", "commit"); kind {
	case "localize":
		return about("localize %s needs=" + pick(w, w.files...))(w)
	case "reinitialize":
		return about("reinitialize %s" + w.needs() + pick(w, "", " runs=20ms", " runs=1s") + w.quirks() + w.retries() + w.image() + w.sometimes(2, " tentative"))(w)
	default:
		return about(kind + " %s")(w)
	}
}

// crashInAChange arms a crash at the call that a change will make. One at any call seldom meets these.
func (w *Writer) crashInAChange() string {
	aim := pick(w,
		[2]string{"resize", "update %s memory=2G"}, [2]string{"link-resources", "localize %s needs=" + pick(w, w.files...)},
		[2]string{"reset-container", "restart %s"})
	return "crash both" + w.on() + pick(w, " before=", " during=", " after=") + aim[0] + "\n" + about(aim[1])(w)
}

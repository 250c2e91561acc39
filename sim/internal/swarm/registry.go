package swarm

import "strconv"

// registrySettings leaves the keeper out of long runs, whose idle ticks would cost more than they find.
func (w *Writer) registrySettings() string {
	if w.keeper = !w.unhurried && w.sometimes(6, "keeper") != ""; w.keeper {
		return " keeper"
	}
	return ""
}

func (w *Writer) bind() string {
	if !w.keeper || w.containers == 0 {
		return ""
	}
	some := func(prefix string, count int) string {
		return prefix + strconv.Itoa(count-w.random.IntN(min(count, 4)))
	}
	tie := " of=" + pick(w, some("a", w.allApps), some("c", w.containers)) + w.sometimes(6, " permanent")
	if w.records > 0 && w.sometimes(3, "again") != "" {
		return "bind-again " + some("r", w.records) + tie + w.sometimes(2, " afresh")
	}
	if w.records > 0 {
		tie += w.sometimes(3, " beneath="+some("r", w.records))
	}
	w.records++
	return "bind r" + strconv.Itoa(w.records) + tie + w.sometimes(8, " in="+w.user())
}

func (w *Writer) troubleKeeper() string {
	if !w.keeper {
		return ""
	}
	unheard := "crash node down=5s" + w.on() + "\nfailover" // the new ResourceManager has not heard of that node's containers
	return pick(w, "depose", unheard, "hang ask-registry for=5s"+w.skip()+w.on(), "delay ask-rm for=2s"+w.skip()+w.on(), "fail ask-rm times=4"+w.skip()+w.on())
}

package swarm

import "strings"

func (w *Writer) gpuSettings() string {
	count := w.sometimes(4, " gpus=2", " gpus=2", " gpus=4")
	if w.gpus = count != ""; w.gpus && !w.unhurried {
		return count + pick(w, " gpu-wait=3s", " gpu-wait=200ms", " gpu-wait=20s")
	}
	return count
}

// gpuTerms writes what a start or an update asks for. No scheduler keeps that within what the node has.
func (w *Writer) gpuTerms() string {
	if !w.gpus {
		return ""
	}
	return pick(w, "", "", " gpus=1", " gpus=1", " gpus=1", " gpus=2", " gpus=3")
}

// troubleGPUs changes what a node has, or has it lose its store under a holder that is slow to die.
func (w *Writer) troubleGPUs() string {
	if !w.gpus || len(w.apps) == 0 {
		return ""
	}
	on := w.on()
	switch pick(w, "squat", "change", "lose") {
	case "squat":
		return pick(w, "squat-gpu 1", "squat-gpu 2") + on
	case "change":
		return "reconfigure" + on + pick(w, " gpus=1", " gpus=3", " gpus=0") + "\ncrash node" + on + w.sometimes(2, " before=launch", " after=launch")
	default:
		holder := w.bareStart(pick(w, w.apps...), on) + " gpus=2 resists=5s"
		return strings.Join([]string{holder, "wait 250ms", "lose-store" + on, "crash node" + on, "wait 2s", w.app(), w.bareStart(w.apps[len(w.apps)-1], on) + " gpus=1"}, "\n")
	}
}

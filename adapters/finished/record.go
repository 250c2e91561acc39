package finished

import (
	"cmp"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/tags"
)

// The names of these types' fields are the stored format, so they are only ever added to.

// App is what is remembered of an application beside its containers.
type App struct {
	ID domain.AppID
	// Viewers is the ACL of those who may read its logs, beside User.
	User    string
	Viewers string `json:",omitempty"`
	// Finished is zero until it has finished on this node.
	Finished time.Time `json:",omitzero"`
	// Logs is the last news of their aggregation.
	Logs domain.LogReport `json:",omitzero"`
}

// Summary is what a list shows of a container, or of a start that was refused.
type Summary struct {
	ID   domain.ContainerID
	User string
	// Ending is empty, and Ended zero, while it has not ended.
	Ending domain.Ending     `json:",omitempty"`
	Ended  time.Time         `json:",omitzero"`
	Status domain.ExitStatus `json:",omitempty"`
	// Cause is the first line of its diagnostics, and LastWords the line of its error output that is likeliest to tell why.
	Cause     string `json:",omitempty"`
	LastWords string `json:",omitempty"`
	// Launched means that it got as far as a launch, and so may have logs.
	Launched bool `json:",omitempty"`
	// Reason and Times are a refusal's, which stands for all those of its container.
	Reason domain.RefusalReason `json:",omitempty"`
	Times  int                  `json:",omitempty"`
}

// Detail is the rest. Secrets are masked in all its text.
type Detail struct {
	UID           domain.UID `json:",omitempty"`
	MemoryMB      int64
	VCores        int32
	Master        bool              `json:",omitempty"`
	Opportunistic bool              `json:",omitempty"`
	Tag           tags.Tag          `json:",omitempty"`
	GPUs          []domain.GPUMinor `json:",omitempty"`
	// Allocated is by the ResourceManager's clock. Began is when it first ran.
	Allocated time.Time `json:",omitzero"`
	Began     time.Time `json:",omitzero"`
	// Diagnostics lack the ErrorOutput. Quoted means that its application was told both.
	Diagnostics string `json:",omitempty"`
	ErrorOutput string `json:",omitempty"`
	Quoted      bool   `json:",omitempty"`
	Peak        Peak   `json:",omitzero"`
	Command     string `json:",omitempty"`
	// Environment has NAME=VALUE, as the application has given it.
	Environment []string   `json:",omitempty"`
	Resources   []Resource `json:",omitempty"`
	// MoreVariables and MoreResources count those for which there was no room.
	MoreVariables int    `json:",omitempty"`
	MoreResources int    `json:",omitempty"`
	Story         []Step `json:",omitempty"`
}

// Record is all that is known of a container.
type Record struct {
	Summary Summary
	Detail  Detail
}

// Peak is the most that a container has used. What was never measured is zero.
type Peak struct {
	// MemoryBytes, Cores and DiskBytes are the greatest of its measurements.
	MemoryBytes int64   `json:",omitempty"`
	Cores       float64 `json:",omitempty"`
	DiskBytes   int64   `json:",omitempty"`
	// KernelBytes and CPU are the kernel's account, which misses no moment and includes the page cache.
	KernelBytes int64         `json:",omitempty"`
	CPU         time.Duration `json:",omitempty"`
}

// Max returns the greater of each figure.
func (p Peak) Max(other Peak) Peak {
	return Peak{
		MemoryBytes: max(p.MemoryBytes, other.MemoryBytes), Cores: max(p.Cores, other.Cores), DiskBytes: max(p.DiskBytes, other.DiskBytes),
		KernelBytes: max(p.KernelBytes, other.KernelBytes), CPU: max(p.CPU, other.CPU),
	}
}

// Resource is one that a container has asked for.
type Resource struct {
	Link, Source string
	Type         domain.ResourceType
	Visibility   domain.Visibility
}

// Step is one change of a container's state.
type Step struct {
	Time         time.Time
	Event, State string
	Detail       string `json:",omitempty"`
}

// Why tells the cause and the last words in one line.
func (s *Summary) Why() string {
	if s.LastWords == "" {
		return s.Cause
	}
	return s.Cause + " Its error output says: " + s.LastWords
}

// AsTold returns the diagnostics that its application has had.
func (d *Detail) AsTold() string {
	if d.Quoted {
		return d.Diagnostics + "\n" + d.ErrorOutput
	}
	return d.Diagnostics
}

// Follow adds what only an earlier record of the container has, such as one from before a restart.
func (r *Record) Follow(earlier *Record) {
	d, before := &r.Detail, &earlier.Detail
	story := slices.DeleteFunc(slices.Clone(before.Story), func(step Step) bool { return len(d.Story) > 0 && !step.Time.Before(d.Story[0].Time) })
	d.Story = Abridge(append(story, d.Story...))
	d.Began, d.Peak = cmp.Or(before.Began, d.Began), d.Peak.Max(before.Peak)
	if d.Command == "" {
		d.Command, d.Environment, d.MoreVariables = before.Command, before.Environment, before.MoreVariables
	}
	if len(d.Resources) == 0 {
		d.Resources, d.MoreResources = before.Resources, before.MoreResources
	}
}

// Abridge keeps the beginning and the end of a long story.
func Abridge(story []Step) []Step {
	const first, last = 8, 56
	if len(story) <= first+last {
		return story
	}
	return slices.Delete(story, first, len(story)-last)
}

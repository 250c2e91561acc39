package aggregator

import "github.com/benbjohnson/clock"

func (o *Options) SetClock(c clock.Clock) { o.clock = c }

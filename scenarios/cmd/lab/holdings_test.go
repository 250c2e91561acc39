package main

import (
	"fmt"
	"testing"
)

func TestWhatCountsAsGrowth(t *testing.T) {
	for _, c := range []struct {
		holding
		amounts [3]float64
		grown   string
	}{
		{holding{name: "exact"}, [3]float64{4, 4, 4}, "<nil>"},
		{holding{name: "exact"}, [3]float64{4, 5, 4}, "exact: 4 has grown to 5"},
		{holding{name: "creeping", slack: 0.25}, [3]float64{100, 120, 140}, "creeping: 100 has grown to 140"},
		{holding{name: "records", perApplication: 1}, [3]float64{2, 3, 4}, "<nil>"},
		{holding{name: "records", perApplication: 1}, [3]float64{2, 3, 5}, "records: 2 has grown to 5"},
		{holding{name: "heap", slack: 0.1, marksPeak: true}, [3]float64{10, 20, 21}, "<nil>"},
		{holding{name: "heap", slack: 0.1, marksPeak: true}, [3]float64{10, 20, 23}, "heap: 20 has grown to 23"},
	} {
		at := func(rest int) []holding {
			c.amount = c.amounts[rest]
			return []holding{c.holding}
		}
		err := rests{began: at(0), peaked: at(1), ended: at(2)}.grown()
		if got := fmt.Sprint(err); got != c.grown {
			t.Errorf("%s at %v: got %s, want %s", c.name, c.amounts, got, c.grown)
		}
	}
}

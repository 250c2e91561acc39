package sim_test

import (
	"fmt"

	"bobbin/sim"
)

func ExampleRun() {
	result, err := sim.Run("restart", []byte(`
		app a1 user=alice
		start c1 app=a1 runs=5s exit=7
		wait 1s
		crash both down=10s
		until c1 done status=7 launches=1
	`), sim.RunOptions{})
	fmt.Println(err, result.Failure == nil, result.Sizing.Containers)
	// Output: <nil> true 1
}

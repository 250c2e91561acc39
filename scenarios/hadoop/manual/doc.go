// Package manual follows the start pages and the guides as an operator would, on a real cluster.
package manual

// Package doctor holds "bobbin doctor" against a real cluster.
package doctor

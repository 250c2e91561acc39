// Package yarn connects a node to a YARN cluster. A [Tracker] reports to the ResourceManager,
// a [Server] answers ApplicationMasters, and a [Keyring] passes the master keys from one to the other.
//
// The package translates and authenticates. Every other decision is the core's.
package yarn

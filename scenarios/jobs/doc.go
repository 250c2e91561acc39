// Package jobs runs MapReduce and Spark on a Kerberized cluster of two Bobbin nodes, for submitters who have no account.
package jobs

// Package spark tests Spark's shuffle service with Spark's own client, and compares its answers with those of Spark's own server.
package spark

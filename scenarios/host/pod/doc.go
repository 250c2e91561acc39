// Package pod runs the OCI image under runc, as the manual's Kubernetes manifest asks. It has the build tag pod.
package pod

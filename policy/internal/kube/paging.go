// Package kube holds what the packages with a cluster client have in common.
package kube

// PolicyPageSize is how many policy ConfigMaps to list at a time. One that is full of short keys takes megabytes
// from when it is decoded until it is parsed, so the usual pages of 500 could exceed a Pod's memory limit.
const PolicyPageSize = 10

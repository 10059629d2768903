package main

import (
	"errors"
	"os"
	"path/filepath"
)

const pageHead = `<!-- This page is written by: make bench BENCH_FLAGS=-update -->

# Benchmark

[test/bench/doc.go](../../test/bench/doc.go) has the method. The *floor* is a bare webhook that answers a constant.

![Added latency, CPU a Pod and memory of each contender](benchmark.svg)

`

// writeManual puts the tables into benchmark.md in the folder, and the chart beside it.
func (r report) writeManual(folder string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "benchmark.md"), []byte(pageHead+r.markdown()), 0o644),
		os.WriteFile(filepath.Join(folder, "benchmark.svg"), []byte(r.standings.chart()), 0o644),
	)
}

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	figuresStart = "<!-- From here to the next comment, this page is written by: make bench BENCH_FLAGS=-update -->\n"
	figuresEnd   = "<!-- End of the benchmark's part. -->\n"
)

// writeManual puts the tables into performance.md in the folder, and the chart beside it.
func (r report) writeManual(docs string) error {
	path := filepath.Join(docs, "performance.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	head, rest, _ := strings.Cut(string(page), figuresStart)
	_, foot, found := strings.Cut(rest, figuresEnd)
	if !found {
		return fmt.Errorf("%s lacks the comments around its figures; restore them from git", path)
	}
	return errors.Join(
		os.WriteFile(path, []byte(head+figuresStart+"\n"+r.markdown()+"\n"+figuresEnd+foot), 0o644),
		os.WriteFile(filepath.Join(docs, "performance.svg"), []byte(r.standings.chart()), 0o644),
	)
}

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// code finds a page's fenced blocks, and its code spans.
var code = regexp.MustCompile("(?s)```\\w*\n(.*?)```|`([^`]+)`")

func TestEveryCommandInTheManualParses(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	found := 0
	for _, path := range append(pages, "../../README.md") {
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range code.FindAllStringSubmatch(string(page), -1) {
			for _, use := range invocation.FindAllStringSubmatch(match[1]+strings.ReplaceAll(match[2], "\n", " "), -1) {
				found++
				if err := parse(use[1]); err != nil {
					t.Errorf("%s: leasetune %s: %v", path, use[1], err)
				}
			}
		}
	}
	if found == 0 {
		t.Error("found no command")
	}
}

// Package manual reads the README, the changelog and the pages under docs, so that tests can use what they show.
package manual

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// Block is a fenced block of a page.
type Block struct {
	// Page is a path from the top of the checkout, and Line is that of the opening fence.
	Page string
	Line int
	// Language follows the opening fence.
	Language, Text string
}

var fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

// Blocks returns every block of every page.
func Blocks(t *testing.T) []Block {
	t.Helper()
	var blocks []Block
	for page, text := range pages(t) {
		for _, at := range fenced.FindAllStringSubmatchIndex(text, -1) {
			blocks = append(blocks, Block{page, 1 + strings.Count(text[:at[0]], "\n"), text[at[2]:at[3]], text[at[4]:at[5]]})
		}
	}
	return blocks
}

// Find returns the text of a page's first block that holds a text.
func Find(t *testing.T, page, holding string) string {
	t.Helper()
	for _, block := range Blocks(t) {
		if block.Page == page && strings.Contains(block.Text, holding) {
			return block.Text
		}
	}
	t.Fatalf("no block of %s holds %q", page, holding)
	return ""
}

// Page returns the text of a page.
func Page(t *testing.T, page string) string {
	t.Helper()
	return pages(t)[page]
}

func root(t *testing.T) string {
	t.Helper()
	dir, err := cluster.Root()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// pages returns the text of each page by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	checkout := os.DirFS(root(t))
	paths, _ := fs.Glob(checkout, "docs/*.md")
	reference, _ := fs.Glob(checkout, "docs/reference/*.md")
	texts := map[string]string{}
	for _, path := range slices.Concat(paths, reference, []string{"README.md", "CHANGELOG.md"}) {
		text, err := fs.ReadFile(checkout, path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

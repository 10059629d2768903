package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// all returns the first group of each match.
func all(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// anchors are made from headings as GitHub makes them.
func anchors(page string) (names []string) {
	for _, heading := range all(`(?m)^#+ (.*)$`, fenced.ReplaceAllString(page, "")) {
		names = append(names, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return names
}

func exists(t *testing.T, name string) bool {
	_, err := os.Stat(filepath.Join(root(t), name))
	return err == nil
}

func TestLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	for page, text := range texts {
		for _, link := range all(`\]\(([^):]+)\)`, text) {
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if !exists(t, target) || anchor != "" && !slices.Contains(anchors(texts[target]), anchor) {
				t.Errorf("%s links to %s, which is not there", page, link)
			}
		}
		if strings.HasPrefix(page, "docs/") && path.Base(page) != "README.md" && !strings.Contains(texts["docs/README.md"], "]("+strings.TrimPrefix(page, "docs/")+")") {
			t.Errorf("docs/README.md lacks %s", page)
		}
	}
}

func TestPathsAndMakeTargetsExist(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(root(t), "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	targets := all(`(?m)^([a-z0-9-]+):.*## `, string(makefile))
	for page, text := range pages(t) {
		for _, name := range all("[ `>](?:\\./)?((?:cmd/leasetune|deploy/|internal/|policy/|test/|webhook/)(?:[\\w./-]*\\w)?)", text) {
			if !exists(t, name) {
				t.Errorf("%s names %s, which is not there", page, name)
			}
		}
		for _, target := range all("(?m)(?:^|`)make ([a-z0-9-]+)", text) {
			if !slices.Contains(targets, target) {
				t.Errorf("%s names make %s, which make help does not list", page, target)
			}
		}
	}
}

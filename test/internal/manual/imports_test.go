package manual

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// rowsOfTheMap returns the row of each folder in the table of docs/contributing.md, counted from the top.
func rowsOfTheMap(t *testing.T) map[string]int {
	_, table, _ := strings.Cut(pages(t)["docs/contributing.md"], "| Folder | Job |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := map[string]int{}
	for i, folders := range all(`(?m)^\| ([^|]+) \|`, table) {
		for _, folder := range all("`([^`]+)`", folders) {
			rows[folder] = i
		}
	}
	return rows
}

func TestImportsPointDownTheMapOfTheCode(t *testing.T) {
	const module = "github.com/leasetune/leasetune/"
	rows, checkout := rowsOfTheMap(t), os.DirFS(root(t))
	for _, top := range []string{"cmd", "internal", "policy", "webhook"} {
		err := fs.WalkDir(checkout, top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			row, isListed := rows[path.Dir(name)]
			if !isListed {
				t.Errorf("the table in docs/contributing.md lacks the folder of %s", name)
			}
			source, err := fs.ReadFile(checkout, name)
			for _, imported := range all(`"`+module+`([^"]+)"`, string(source)) {
				if rows[imported] < row {
					t.Errorf("%s imports %s, which stands higher in the table of docs/contributing.md", name, imported)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

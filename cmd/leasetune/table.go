package main

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// table prints rows as kubectl does.
type table struct {
	rows [][]string
}

func newTable(headings ...string) *table {
	return &table{[][]string{headings}}
}

func (t *table) add(cells ...string) {
	t.rows = append(t.rows, cells)
}

// text returns the table without its first skip columns. An empty cell is printed as a dash, and a cell with unprintable
// characters is quoted.
func (t *table) text(skip int) string {
	var out strings.Builder
	writer := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
	for _, row := range t.rows {
		cells := make([]string, len(row)-skip)
		for i, cell := range row[skip:] {
			cells[i] = cmp.Or(plain(cell), "-")
		}
		// Writing to a strings.Builder never fails.
		_, _ = io.WriteString(writer, strings.Join(cells, "\t")+"\n")
	}
	_ = writer.Flush()
	return out.String()
}

// plain quotes text that has unprintable characters, so that text from a cluster cannot control the user's terminal.
func plain(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

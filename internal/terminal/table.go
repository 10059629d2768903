package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Table prints rows as kubectl does.
type Table struct {
	rows [][]string
}

// NewTable returns a table that has only its headings.
func NewTable(headings ...string) *Table {
	return &Table{[][]string{headings}}
}

// Add appends a row.
func (t *Table) Add(cells ...string) {
	t.rows = append(t.rows, cells)
}

// Text returns the table without its first skip columns. An empty cell is printed as a dash, and a cell with unprintable
// characters is quoted.
//
// text/tabwriter would keep a copy of every cell, which takes more memory than the rest of a large status.
func (t *Table) Text(skip int) string {
	const gap = 3
	shown := func(cell string) string { return cmp.Or(Plain(cell), "-") }
	widths := make([]int, len(t.rows[0])-skip)
	for _, row := range t.rows {
		for i, cell := range row[skip : len(row)-1] {
			widths[i] = max(widths[i], utf8.RuneCountInString(shown(cell))+gap)
		}
	}
	var out strings.Builder
	for _, row := range t.rows {
		for i, cell := range row[skip:] {
			fmt.Fprintf(&out, "%-*s", widths[i], shown(cell))
		}
		out.WriteString("\n")
	}
	return out.String()
}

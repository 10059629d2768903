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

// print puts a dash in an empty cell, and quotes one that could move the cursor. It leaves out the first skip columns.
func (t *table) print(out io.Writer, skip int) error {
	writer := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for _, row := range t.rows {
		cells := make([]string, len(row)-skip)
		for i, cell := range row[skip:] {
			cells[i] = cmp.Or(plain(cell), "-")
		}
		// The writer keeps the first error for Flush.
		_, _ = io.WriteString(writer, strings.Join(cells, "\t")+"\n")
	}
	return writer.Flush()
}

// plain returns text from a cluster so that a terminal shows it as text.
func plain(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

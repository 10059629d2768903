// Package input reads the files that a command is given, as their authors' editors and shells saved them.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// File is text in UTF-8, with LF line ends and no byte order mark.
type File struct {
	Name, Text string
}

// Reader reads files up to a limit on all of them together.
type Reader struct {
	Stdin    io.Reader
	LimitMiB int64

	used      int64
	usedStdin bool
}

// cleaner also drops the byte order marks that cat leaves between files.
var cleaner = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// Read returns the file at path. Its errors start with the file's name.
func (r *Reader) Read(path string) (File, error) {
	name := path
	if path == Stdin {
		name = "standard input"
	}
	data, err := r.bytes(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return File{}, fmt.Errorf("%s: %w; name a file that can be read", name, pathError.Err)
	} else if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return File{}, fmt.Errorf("%s: %w; save it as UTF-8", name, err)
	}
	text := cleaner.Replace(string(data))
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return File{}, fmt.Errorf("%s:%d: this is not UTF-8 text; save it as UTF-8", name, number)
		}
	}
	return File{name, text}, nil
}

// ReadAll returns the files at the paths, in order.
func (r *Reader) ReadAll(paths []string) ([]File, error) {
	var files []File
	for _, path := range paths {
		file, err := r.Read(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (r *Reader) bytes(path string) ([]byte, error) {
	from := r.Stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		from = file
	} else if r.usedStdin {
		return nil, errors.New("it can be read only once; name a file for one of its uses")
	}
	r.usedStdin = r.usedStdin || path == Stdin

	data, err := io.ReadAll(io.LimitReader(from, r.LimitMiB<<20-r.used+1))
	if r.used += int64(len(data)); r.used > r.LimitMiB<<20 {
		return nil, fmt.Errorf("the input is over %d MiB; pass less at a time", r.LimitMiB)
	}
	return data, err
}

// Package input reads the files that a command is given, as their authors' editors and shells saved them.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"github.com/leasetune/leasetune/internal/render"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// IsTerminal reports whether reading would wait for someone to type.
func IsTerminal(stdin io.Reader) bool {
	file, ok := stdin.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Reader reads files. LimitMiB bounds the total size of all the files that it reads.
type Reader struct {
	Stdin    io.Reader
	LimitMiB int64

	used      int64
	usedStdin bool
}

// Read returns the file at path, in UTF-8 with LF line ends. Its errors start with the file's name.
func (r *Reader) Read(path string) (render.File, error) {
	name := path
	if path == Stdin {
		name = "standard input"
	}
	data, err := r.readBytes(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return render.File{}, fmt.Errorf("%s: %w; name a file that can be read", name, pathError.Err)
	}
	if err != nil {
		return render.File{}, fmt.Errorf("%s: %w", name, err)
	}
	return render.NewFile(name, data)
}

// ReadAll returns the files at the paths, in order.
func (r *Reader) ReadAll(paths []string) ([]render.File, error) {
	var files []render.File
	for _, path := range paths {
		file, err := r.Read(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (r *Reader) readBytes(path string) ([]byte, error) {
	if path == Stdin {
		if r.usedStdin {
			return nil, errors.New("it can be read only once; name a file for one of its uses")
		}
		r.usedStdin = true
		return r.readWithinLimit(r.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return r.readWithinLimit(file)
}

func (r *Reader) readWithinLimit(from io.Reader) ([]byte, error) {
	limit := r.LimitMiB << 20
	// Reading one byte past the limit shows whether the input exceeds it.
	data, err := io.ReadAll(io.LimitReader(from, limit-r.used+1))
	r.used += int64(len(data))
	if r.used > limit {
		return nil, fmt.Errorf("the input is over %d MiB; pass less at a time", r.LimitMiB)
	}
	return data, err
}

package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Reader reads the files that a command is given, as their authors' editors and shells saved them.
// LimitMiB bounds the total size of all the files that it reads.
type Reader struct {
	Stdin    io.Reader
	LimitMiB int64

	used      int64
	usedStdin bool
}

// Read returns the file at path, in UTF-8 with LF line ends. Its errors start with the file's name.
func (r *Reader) Read(path string) (File, error) {
	name := path
	if path == Stdin {
		name = "standard input"
	}
	data, err := r.readBytes(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return File{}, fmt.Errorf("%s: %w; name a file that can be read", name, pathError.Err)
	}
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	return newFile(name, data)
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

func (r *Reader) readBytes(path string) ([]byte, error) {
	if path == Stdin {
		if r.usedStdin {
			return nil, errors.New("standard input can be read only once; name a file for one of its uses")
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

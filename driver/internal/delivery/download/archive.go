package download

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const (
	gzipType = "application/x-gzip"
	zipType  = "application/zip"
)

// sniff returns a file's media type, and its first bytes.
func sniff(file *os.File) (string, []byte) {
	head := make([]byte, 512)
	n, _ := file.ReadAt(head, 0)
	return http.DetectContentType(head[:n]), head[:n]
}

// checkWhole keeps a failed download from passing for a wrong checksum. A server that sends
// no length, or a cache that holds half a file, leaves only the content to tell.
func checkWhole(ctx context.Context, downloaded string, source *url.URL, size int64) error {
	file, err := os.Open(downloaded)
	if err != nil {
		return err
	}
	defer file.Close()
	var cut bool
	switch kind, head := sniff(file); {
	case strings.HasPrefix(kind, "text/html"):
		return problem.New(problem.HTMLPage, "%s is a web page, not a driver", display(source))
	case size == 0:
		cut = true
	case kind == gzipType:
		err := walkTar(ctx, file, func(*tar.Header, io.Reader) error { return nil })
		cut = errors.Is(err, io.ErrUnexpectedEOF)
	case kind == zipType:
		_, err := openZip(file, size)
		cut = errors.Is(err, zip.ErrFormat) // Its directory comes last.
	case bytes.HasPrefix(head, []byte(elf.ELFMAG)):
		cut = isCutProgram(file, size)
	}
	if cut {
		return problem.New(problem.Truncated, "%s ends too early, after %d bytes", display(source), size)
	}
	return nil
}

func isCutProgram(file *os.File, size int64) bool {
	program, err := elf.NewFile(file)
	if err != nil {
		return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	}
	return slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Off+p.Filesz > uint64(size) })
}

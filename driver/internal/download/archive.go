package download

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"debug/elf"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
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
func checkWhole(downloaded string, source *url.URL, size int64) error {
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
		unzipped, err := gzip.NewReader(file)
		if err == nil {
			_, err = io.CopyN(io.Discard, unzipped, MaxUnpackedBytes)
		}
		cut = errors.Is(err, io.ErrUnexpectedEOF)
	case kind == zipType:
		_, err := zip.NewReader(file, size)
		cut = errors.Is(err, zip.ErrFormat) // Its directory comes last.
	case bytes.HasPrefix(head, []byte(elf.ELFMAG)):
		program, err := elf.NewFile(file)
		cut = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
			err == nil && slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Off+p.Filesz > uint64(size) })
	}
	if cut {
		return problem.New(problem.Truncated, "%s ends too early, after %d bytes", display(source), size)
	}
	return nil
}

// extract returns the path of the driver that downloaded is or holds. Only that one
// file is written, under a name of our own, so no path in an archive leads anywhere.
func extract(downloaded, name string) (string, error) {
	file, err := os.Open(downloaded)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var content io.Reader
	switch kind, _ := sniff(file); kind {
	case gzipType:
		content, err = findInTar(file, name)
	case zipType:
		content, err = findInZip(file, name)
	default:
		return downloaded, nil
	}
	binary := downloaded + ".unpacked"
	if err == nil {
		err = save(binary, content, MaxUnpackedBytes)
	}
	if problem.Is(err, problem.Unexpected) {
		return "", problem.New(problem.InvalidArchive, "the archive does not yield %s: %v", name, err)
	}
	return binary, err
}

var errNotAtRoot = errors.New("no plain file at its root has that name")

func findInTar(file io.Reader, name string) (io.Reader, error) {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	const headerBytes = 512
	entries, left := tar.NewReader(unzipped), int64(MaxUnpackedBytes)
	for {
		entry, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil, errNotAtRoot
		case err != nil:
			return nil, err
		case entry.Size > left-headerBytes:
			return nil, tooLarge(MaxUnpackedBytes)
		case path.Clean(entry.Name) == name && entry.Typeflag == tar.TypeReg:
			return entries, nil
		}
		left -= entry.Size + headerBytes
	}
}

func findInZip(file *os.File, name string) (io.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return nil, err
	}
	for _, entry := range archive.File {
		if path.Clean(entry.Name) != name || !entry.Mode().IsRegular() {
			continue
		}
		if entry.UncompressedSize64 > MaxUnpackedBytes {
			return nil, tooLarge(MaxUnpackedBytes)
		}
		return entry.Open()
	}
	return nil, errNotAtRoot
}

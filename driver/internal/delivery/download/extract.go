package download

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// maxIndexBytes bounds what an archive spends on the names of its files: a tar's headers, or a zip's directory.
const maxIndexBytes = 16 << 20

var (
	errNotAtRoot     = errors.New("no plain file at its root has that name")
	errIndexTooLarge = fmt.Errorf("its list of files is larger than the limit of %d MiB", maxIndexBytes>>20)
)

// extract returns the path of the driver: the downloaded file itself, or the named file unpacked from it. Only that
// file is written, under a fixed name, so a path in an archive cannot write anywhere else.
func extract(ctx context.Context, downloaded, name string) (string, error) {
	file, err := os.Open(downloaded)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// Closing the file ends a long extraction.
	stop := context.AfterFunc(ctx, func() { _ = file.Close() })
	defer stop()

	binary := downloaded + ".unpacked"
	switch mediaType(downloaded) {
	case "application/x-gzip":
		err = extractFromTar(file, name, binary)
	case "application/zip":
		err = extractFromZip(file, name, binary)
	default:
		return downloaded, nil
	}
	switch {
	case ctx.Err() != nil:
		return "", problem.New(problem.OutOfTime, "the command ended while the archive was being unpacked").
			Advise("Raise --timeout.")
	case problem.Is(err, problem.Unexpected):
		return "", problem.New(problem.InvalidArchive, "cannot extract %s from the archive: %v", name, err)
	default:
		return binary, err
	}
}

// mediaType returns what a file's first bytes show it to be.
func mediaType(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	return http.DetectContentType(head)
}

// extractFromTar always reads to the end, where gzip has its checksum.
func extractFromTar(file io.Reader, name, target string) (err error) {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	source := &io.LimitedReader{R: unzipped, N: maxIndexBytes} // Each file's size is added to the limit.
	defer func() {
		if source.N <= 0 {
			err = errIndexTooLarge
		}
	}()
	entries := tar.NewReader(source)
	found := false
	for unpacked := int64(0); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if entry.Size > MaxUnpackedBytes-unpacked {
			return tooLarge(MaxUnpackedBytes)
		}
		unpacked += entry.Size
		source.N += entry.Size
		if !found && path.Clean(entry.Name) == name && entry.Typeflag == tar.TypeReg {
			found = true
			if err := save(target, entries, MaxUnpackedBytes); err != nil {
				return err
			}
		}
	}
	// Like GNU tar, accept padding after the gzip stream.
	if _, err := io.Copy(io.Discard, source); err != nil && !errors.Is(err, gzip.ErrHeader) {
		return err
	}
	if !found {
		return errNotAtRoot
	}
	return nil
}

func extractFromZip(file *os.File, name, target string) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	source := &limitedReaderAt{file: file, left: maxIndexBytes} // The library keeps the directory in memory.
	archive, err := zip.NewReader(source, info.Size())
	if err != nil {
		return err
	}
	source.left = math.MaxInt64
	for _, entry := range archive.File {
		if path.Clean(entry.Name) != name || !entry.Mode().IsRegular() {
			continue
		}
		if entry.UncompressedSize64 > MaxUnpackedBytes {
			return tooLarge(MaxUnpackedBytes)
		}
		content, err := entry.Open()
		if err != nil {
			return err
		}
		return save(target, content, MaxUnpackedBytes)
	}
	return errNotAtRoot
}

type limitedReaderAt struct {
	file io.ReaderAt
	left int64
}

func (s *limitedReaderAt) ReadAt(buffer []byte, offset int64) (int, error) {
	s.left -= int64(len(buffer))
	if s.left < 0 {
		return 0, errIndexTooLarge
	}
	return s.file.ReadAt(buffer, offset)
}

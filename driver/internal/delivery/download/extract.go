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

	binary := downloaded + ".unpacked"
	switch sniff(file) {
	case gzipType:
		err = extractFromTar(ctx, file, name, binary)
	case zipType:
		err = extractFromZip(ctx, file, name, binary)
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

func extractFromTar(ctx context.Context, file io.Reader, name, target string) error {
	found := false
	err := walkTar(ctx, file, func(entry *tar.Header, content io.Reader) error {
		if found || path.Clean(entry.Name) != name || entry.Typeflag != tar.TypeReg {
			return nil
		}
		found = true
		return save(target, content, MaxUnpackedBytes)
	})
	if err == nil && !found {
		return errNotAtRoot
	}
	return err
}

// walkTar calls visit for each entry. It always reads to the end, where gzip has its checksum.
func walkTar(ctx context.Context, file io.Reader, visit func(*tar.Header, io.Reader) error) error {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	source := &limitedReader{ctx: ctx, source: unzipped, left: maxIndexBytes}
	entries := tar.NewReader(source)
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
		source.left += entry.Size
		if err := visit(entry, entries); err != nil {
			return err
		}
	}
	// Like GNU tar, accept padding after the gzip stream.
	if _, err := io.Copy(io.Discard, source); !errors.Is(err, gzip.ErrHeader) {
		return err
	}
	return nil
}

// limitedReader fails once it has read more than its limit, or ctx is done.
type limitedReader struct {
	ctx    context.Context
	source io.Reader
	left   int64
}

func (a *limitedReader) Read(buffer []byte) (int, error) {
	if err := a.ctx.Err(); err != nil {
		return 0, err
	}
	if a.left < 0 {
		return 0, errIndexTooLarge
	}
	n, err := a.source.Read(buffer)
	a.left -= int64(n)
	return n, err
}

func extractFromZip(ctx context.Context, file *os.File, name, target string) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	archive, err := openZip(file, info.Size())
	if err != nil {
		return err
	}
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
		return save(target, &limitedReader{ctx: ctx, source: content, left: MaxUnpackedBytes}, MaxUnpackedBytes)
	}
	return errNotAtRoot
}

// openZip limits the size of the archive's directory, which the library keeps in memory.
func openZip(file io.ReaderAt, size int64) (*zip.Reader, error) {
	source := &zipSource{file: file, left: maxIndexBytes}
	archive, err := zip.NewReader(source, size)
	source.left = math.MaxInt64
	return archive, err
}

type zipSource struct {
	file io.ReaderAt
	left int64
}

func (s *zipSource) ReadAt(buffer []byte, offset int64) (int, error) {
	s.left -= int64(len(buffer))
	if s.left < 0 {
		return 0, errIndexTooLarge
	}
	return s.file.ReadAt(buffer, offset)
}

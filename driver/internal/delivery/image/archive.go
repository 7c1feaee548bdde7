package image

import (
	"archive/tar"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// WriteArchive saves the image as an OCI archive. A failure leaves the file unchanged.
func (image *Image) WriteArchive(file string) error {
	scratch, err := os.MkdirTemp(filepath.Dir(file), ".image-")
	if err == nil {
		defer os.RemoveAll(scratch)
		err = image.writeArchive(scratch, file)
	}
	if err != nil {
		return problem.New(problem.FolderUnwritable, "%s cannot be written: %v", file, err).
			Advise("Set --archive to a writable folder with room for the image, and run the command again.")
	}
	return nil
}

func (image *Image) writeArchive(scratch, file string) error {
	folder, err := layout.Write(filepath.Join(scratch, "layout"), empty.Index)
	if err != nil {
		return err
	}
	if err := folder.AppendIndex(image.index); err != nil {
		return err
	}
	output, err := os.Create(filepath.Join(scratch, "archive"))
	if err != nil {
		return err
	}
	writer := tar.NewWriter(output)
	if err := errors.Join(addFiles(writer, os.DirFS(string(folder))), writer.Close(), output.Close()); err != nil {
		return err
	}
	return os.Rename(output.Name(), file)
}

func addFiles(writer *tar.Writer, files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return addFile(writer, name, 0o644, content)
	})
}

// addFile leaves out the owner and the time, so that the same content always gives the same archive.
func addFile(writer *tar.Writer, name string, mode int64, content []byte) error {
	err := writer.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))})
	if err == nil {
		_, err = writer.Write(content)
	}
	return err
}

package webhook

import (
	_ "embed"
	"errors"
	"io"
	"os"
	"path/filepath"
)

//go:embed download_driver.sh
var script []byte

// Deliver is the work of the init container: it puts the job's script and this program into a folder.
// The script is written first, so that it can report a missing program to Rancher.
func Deliver(folder string) error {
	if err := os.WriteFile(filepath.Join(folder, scriptName), script, 0o755); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	source, err := os.Open(self)
	if err != nil {
		return err
	}
	defer source.Close()
	partial, err := os.OpenFile(filepath.Join(folder, "partial"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(partial, source)
	if err := errors.Join(err, partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), filepath.Join(folder, filepath.Base(Program)))
}

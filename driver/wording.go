package driver

import (
	"errors"
	"io"
	"os"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// forReader rewrites an error to name the fields of Rancher's form instead of flags, if Rancher will show it.
func forReader(err error) error {
	if err == nil || !inRanchersJob(os.Args) {
		return err
	}
	return errors.New(spec.InRancher(err.Error()))
}

// readersLog does the same for the lines of progress. Each write is one line.
type readersLog struct{ io.Writer }

func (l readersLog) Write(line []byte) (int, error) {
	if !inRanchersJob(os.Args) {
		return l.Writer.Write(line)
	}
	_, err := io.WriteString(l.Writer, spec.InRancher(string(line)))
	return len(line), err
}

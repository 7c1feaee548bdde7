package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/oversize"
)

// bounds measures refusals, and large input at two sizes. None of it needs the bed.
func (s *subject) bounds(ctx context.Context) error {
	if s.name != "ours" {
		return nil
	}
	folder, err := os.MkdirTemp(s.Dir, "bounds-")
	if err != nil {
		return err
	}
	var failures []error
	for _, input := range oversize.Refused {
		failures = append(failures, s.measureInput(ctx, "refusing "+input.Name, input.Says, input.Args(folder, 1)))
	}
	for _, answer := range oversize.Answers {
		args, stop := answer.Serve(folder)
		failures = append(failures, s.measureInput(ctx, "refusing "+answer.Name, answer.Says, args))
		stop()
	}
	for _, input := range oversize.Large {
		for _, size := range []int{1, 10} {
			failures = append(failures,
				s.measureInput(ctx, fmt.Sprintf("%dx %s", size, input.Name), input.Says, input.Args(folder, size)))
		}
	}
	return errors.Join(failures...)
}

func (s *subject) measureInput(ctx context.Context, name, says string, args []string) error {
	for range 3 {
		var output bytes.Buffer
		command := exec.CommandContext(ctx, filepath.Join(s.dir, bed.DriverName), args...)
		command.Env = []string{"HOME=" + s.Dir}
		command.Stdout = &output
		command.Stderr = &output

		began := time.Now()
		if err := command.Start(); err != nil {
			return err
		}
		peak := followPeak(time.Millisecond, func() int64 {
			return peakKiB(strconv.Itoa(command.Process.Pid), "bench")
		})
		_ = command.Wait() // Most of these fail, and the output shows whether they did so rightly.
		s.recordTime(name, time.Since(began), 0)
		s.record(name+": peak memory", "MiB", peak())
		if !strings.Contains(output.String(), says) {
			return fmt.Errorf("%s: the output lacks %q:\n%.1000s", name, says, &output)
		}
	}
	return nil
}

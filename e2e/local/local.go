// Package local has what tests need without the bed: running programs, ports, certificates and downloads.
// It imports nothing of Kubernetes, so a suite that needs only this builds in seconds.
package local

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"time"
)

// Result is how a program ended.
type Result struct {
	Output   string // Standard output and error, in order.
	ExitCode int
	Ended    time.Time
}

// Execute runs a command to its end.
func Execute(command *exec.Cmd) Result {
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		output = fmt.Append(output, err)
	}
	return Result{Output: string(output), ExitCode: command.ProcessState.ExitCode(), Ended: time.Now()}
}

// Err describes a failure, or is nil.
func (r Result) Err() error {
	if r.ExitCode == 0 {
		return nil
	}
	return fmt.Errorf("exit code %d:\n%s", r.ExitCode, r.Output)
}

// Get returns the body of a page.
func Get(url string) (string, error) {
	response, err := (&http.Client{Timeout: time.Minute}).Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// FreePort returns a loopback port on which nothing listens.
func FreePort() int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

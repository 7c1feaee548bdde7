package image

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/download"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/release"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const sumsFile = "sha256sums.txt"

// Release is where the driver's binaries for other platforms are.
type Release struct {
	// Source is a folder or a URL. If empty, it is this program's own folder if that holds a release,
	// else where the release was published.
	Source string
	// CACert holds more CAs to trust if Source is a URL.
	CACert string
}

// binaries returns each available Linux binary, by architecture. On Linux, this program is one of them.
func (r Release) binaries(ctx context.Context) (map[string][]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return nil, err
	}
	binaries := map[string][]byte{}
	if runtime.GOOS == "linux" {
		binaries[runtime.GOARCH] = program
	}
	if r.Source == "" {
		r.Source = release.URL
		if _, err := os.Stat(filepath.Join(filepath.Dir(self), sumsFile)); err == nil {
			r.Source = filepath.Dir(self)
		}
	}
	if r.Source == "" && len(binaries) == 0 {
		return nil, problem.New(problem.JobImageUnusable, "this program is not for Linux, so it cannot go into the image").
			Advise("Pass --release with the folder or URL of the release's files.")
	}
	if r.Source == "" {
		return binaries, nil
	}

	sums, err := r.sums(ctx, program)
	if err != nil {
		return nil, err
	}
	for _, architecture := range []string{"amd64", "arm64"} {
		name := driverName + "-" + architecture
		if sums[name] == "" || binaries[architecture] != nil {
			continue
		}
		if binaries[architecture], err = r.read(ctx, name, sums[name], download.MaxDownloadBytes); err != nil {
			return nil, err
		}
	}
	if len(binaries) == 0 {
		return nil, problem.New(problem.InvalidOption, "--release: the release's %s lists no binary for Linux", sumsFile)
	}
	return binaries, nil
}

// sums returns the release's checksums by file name. It fails for a list that lacks this program.
func (r Release) sums(ctx context.Context, program []byte) (map[string]string, error) {
	saved, err := r.read(ctx, sumsFile, "", decode.MaxBytes)
	if err != nil {
		return nil, err
	}
	if saved, err = decode.Text(saved); err != nil {
		return nil, unreadable(sumsFile, err)
	}
	sums := map[string]string{}
	for line := range strings.Lines(string(saved)) {
		if words := strings.Fields(line); len(words) == 2 {
			sums[strings.TrimPrefix(words[1], "*")] = strings.ToLower(words[0])
		}
	}
	if !slices.Contains(slices.Collect(maps.Values(sums)), sumOf(program)) {
		return nil, problem.New(problem.ChecksumMismatch,
			"the release's %s does not list this program, so its files may be of another version", sumsFile).
			Advise("Run the program from that release.")
	}
	return sums, nil
}

// read returns one of the release's files. It verifies the checksum, unless sum is empty.
func (r Release) read(ctx context.Context, name, sum string, limit int64) ([]byte, error) {
	file := filepath.Join(r.Source, name)
	if source, err := url.Parse(r.Source); err == nil && source.Host != "" {
		scratch, err := os.MkdirTemp("", "harvester-driver-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		file = filepath.Join(scratch, name)
		request := download.Request{SHA256: sum, CACert: r.CACert, Silence: 30 * time.Second}
		if err := request.Save(ctx, source.JoinPath(name), file); err != nil {
			return nil, err
		}
	}
	content, err := bounded.ReadFile(file, limit)
	if err != nil {
		return nil, unreadable(name, err)
	}
	if found := sumOf(content); sum != "" && found != sum {
		return nil, problem.New(problem.ChecksumMismatch, "%s has the SHA-256 %s, and %s lists %s",
			file, found, sumsFile, sum).Advise("Download it again.")
	}
	return content, nil
}

func unreadable(name string, err error) error {
	return problem.New(problem.InvalidOption, "--release: its %s cannot be read: %v", name, err).
		Advise("Pass the folder or URL that holds %s and all of the release's Linux binaries.", sumsFile)
}

func sumOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

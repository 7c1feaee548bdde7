package image

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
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
	// Scratch is a folder for the downloads.
	Scratch string
}

// Binaries returns the path of each available Linux binary, by architecture. On Linux, this program is one of them.
func (r Release) Binaries(ctx context.Context) (map[string]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	binaries := map[string]string{}
	if runtime.GOOS == "linux" {
		binaries[runtime.GOARCH] = self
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

	sums, err := r.sums(ctx, self)
	if err != nil {
		return nil, err
	}
	for _, architecture := range []string{"amd64", "arm64"} {
		name := driverName + "-" + architecture
		if sums[name] == "" || binaries[architecture] != "" {
			continue
		}
		if binaries[architecture], err = r.file(ctx, name, sums[name]); err != nil {
			return nil, err
		}
	}
	if len(binaries) == 0 {
		return nil, problem.New(problem.InvalidOption, "--release: the release's %s lists no binary for Linux", sumsFile)
	}
	return binaries, nil
}

// sums returns the release's checksums by file name. It fails for a list that lacks this program.
func (r Release) sums(ctx context.Context, self string) (map[string]string, error) {
	file, err := r.file(ctx, sumsFile, "")
	if err != nil {
		return nil, err
	}
	saved, err := bounded.ReadFile(file, decode.MaxBytes)
	if err == nil {
		saved, err = decode.Text(saved)
	}
	if err != nil {
		return nil, problem.New(problem.InvalidOption, "--release: its %s cannot be read: %v", sumsFile, err).
			Advise("Pass the folder or URL that holds %s.", sumsFile)
	}
	sums := map[string]string{}
	for line := range strings.Lines(string(saved)) {
		if words := strings.Fields(line); len(words) == 2 {
			sums[strings.TrimPrefix(words[1], "*")] = strings.ToLower(words[0])
		}
	}
	own, err := sumOf(self)
	if err == nil && !slices.Contains(slices.Collect(maps.Values(sums)), own) {
		err = problem.New(problem.ChecksumMismatch,
			"the release's %s does not list this program, so its files may be of another version", sumsFile).
			Advise("Run the program from that release.")
	}
	return sums, err
}

// file returns the path of one of the release's files. It verifies the checksum, unless sum is empty.
func (r Release) file(ctx context.Context, name, sum string) (string, error) {
	if source, err := url.Parse(r.Source); err == nil && source.Host != "" {
		request := download.Request{SHA256: sum, CACert: r.CACert, Silence: 30 * time.Second}
		file := filepath.Join(r.Scratch, name)
		return file, request.Save(ctx, source.JoinPath(name), file)
	}
	file := filepath.Join(r.Source, name)
	if sum == "" {
		return file, nil
	}
	found, err := sumOf(file)
	if err == nil && found != sum {
		err = problem.New(problem.ChecksumMismatch, "%s has the SHA-256 %s, and %s lists %s",
			file, found, sumsFile, sum).Advise("Download it again.")
	}
	return file, err
}

func sumOf(file string) (string, error) {
	digest := sha256.New()
	opened, err := os.Open(file)
	if err == nil {
		defer opened.Close()
		_, err = io.Copy(digest, bounded.NewReader(opened, download.MaxDownloadBytes))
	}
	if err != nil {
		return "", problem.New(problem.InvalidOption, "%v", err).
			Advise("Pass --release with a folder that holds all of the release's Linux binaries.")
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), nil
}

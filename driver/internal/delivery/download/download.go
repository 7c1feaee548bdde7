// Package download fetches a node driver, verifies it and installs it.
package download

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Limits, set well above the largest known driver.
const (
	MaxDownloadBytes = 512 << 20
	MaxUnpackedBytes = 1 << 30
)

const (
	driverPrefix = "docker-machine-driver-"
	attempts     = 4
)

// Request says what to fetch, and whom to trust.
type Request struct {
	URL    string
	SHA256 string // Optional, unless Insecure.
	CACert string // PEM, base64, or the path of a file or folder.
	// Insecure skips verification of the server's certificate, so only the checksum verifies the file.
	Insecure  bool
	OutputDir string
	// Silence is how long the server may send nothing before the attempt fails.
	Silence time.Duration

	// Notice is called for warnings and retries, and Progress as bytes arrive. Both are optional.
	Notice   func(*problem.Problem)
	Progress func(received, total int64)
}

// Install downloads a driver into the output folder, and returns its path.
// After a failure the folder is as it was.
func Install(ctx context.Context, request Request) (string, error) {
	source, err := request.validate()
	if err != nil {
		return "", err
	}
	// The scratch folder is next to the target, so that the last step is an atomic rename.
	scratch, err := os.MkdirTemp(request.OutputDir, ".fetch-")
	if err != nil {
		return "", unwritable(request.OutputDir, err)
	}
	defer os.RemoveAll(scratch)

	downloaded := filepath.Join(scratch, "download")
	if err := request.Save(ctx, source, downloaded); err != nil {
		return "", err
	}

	name := driverName(source)
	binary, err := extract(ctx, downloaded, name)
	if err == nil {
		err = checkPlatform(binary)
	}
	if err != nil {
		return "", err
	}
	target := filepath.Join(request.OutputDir, name)
	if err := errors.Join(os.Chmod(binary, 0o755), os.Rename(binary, target)); err != nil {
		return "", unwritable(request.OutputDir, err)
	}
	return target, nil
}

// Save downloads any file as it is, and checks it against the request's sum if that has one.
func (r *Request) Save(ctx context.Context, source *url.URL, file string) error {
	web, err := r.httpClient()
	if err != nil {
		return err
	}
	defer web.CloseIdleConnections()
	backoff := wait.Backoff{Duration: 500 * time.Millisecond, Factor: 2, Jitter: 0.25, Steps: attempts}
	for attempt := 1; ; attempt++ {
		err := r.download(ctx, web, source, file)
		if !problem.Transient(err) || attempt == attempts || !bounded.Sleep(ctx, backoff.Step()) {
			return err
		}
		r.notice(problem.From(err).Advise("Trying again."))
	}
}

// Try downloads a file only to see whether that works.
func Try(ctx context.Context, source *url.URL, sha256, caCert string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	scratch, err := os.MkdirTemp("", "harvester-driver-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	request := Request{SHA256: sha256, CACert: caCert, Silence: 10 * time.Second}
	return request.Save(ctx, source, filepath.Join(scratch, "download"))
}

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (r *Request) validate() (*url.URL, error) {
	var report problem.Report
	source, err := url.Parse(strings.TrimSpace(r.URL))
	if err != nil || !slices.Contains([]string{"https", "http"}, source.Scheme) || source.Host == "" {
		report.Fail(problem.InvalidOption, "the URL must begin with https:// or http:// and name a host").
			Advise("Pass the whole URL. In a job, set Rancher's server-url setting to https://HOST.")
	} else if driverName(source) == "" {
		report.Fail(problem.InvalidOption,
			"the URL must end in a file named %sNAME, which is how the driver gets its name", driverPrefix)
	}
	// A whole line of sha256sum's output is accepted too.
	r.SHA256 = strings.TrimPrefix(strings.ToLower(cmp.Or(strings.Fields(r.SHA256)...)), "sha256:")
	switch {
	case r.SHA256 != "" && !sha256Hex.MatchString(r.SHA256):
		report.Fail(problem.InvalidOption, "--sha256: %q is not 64 hexadecimal digits", r.SHA256).
			Advise("MD5, SHA-1 and SHA-512 sums are not accepted.")
	case r.SHA256 == "" && r.Insecure:
		report.Fail(problem.InvalidOption,
			"--insecure needs --sha256: with neither a verified certificate nor a checksum, anyone on the network path could replace the driver")
	case r.SHA256 == "":
		r.notice(problem.New(problem.IgnoredOption, "no --sha256 is given, so the file is not verified"))
	case r.Insecure:
		r.notice(problem.New(problem.InsecureTLS,
			"the server's certificate is not verified; the file is verified only by its checksum"))
	}
	return source, report.Err()
}

func (r *Request) notice(p *problem.Problem) {
	if r.Notice != nil {
		r.Notice(p)
	}
}

// driverName returns the name that the provisioning job's own script gives a download, or "".
func driverName(source *url.URL) string {
	name, isDriver := strings.CutPrefix(path.Base(source.Path), driverPrefix)
	if end := strings.IndexAny(name, `-_.\`); end >= 0 {
		name = name[:end]
	}
	if !isDriver || name == "" {
		return ""
	}
	return driverPrefix + name
}

// display returns a URL without its user, password and query, which may be secret.
func display(source *url.URL) string { return source.Scheme + "://" + source.Host + source.Path }

func unwritable(folder string, err error) error {
	var failed *fs.PathError
	if errors.As(err, &failed) {
		err = failed.Err
	}
	return problem.New(problem.FolderUnwritable, "user %d cannot write to %s: %v", os.Getuid(), folder, err)
}

package download

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func (r *Request) httpClient() (*http.Client, error) {
	// Go reads SSL_CERT_DIR itself, but only on some systems and only once.
	var trusted []byte
	for _, folder := range filepath.SplitList(os.Getenv("SSL_CERT_DIR")) {
		trusted = append(trusted, trust.Folder(folder)...)
	}
	if r.CACert != "" {
		more, err := trust.Load(r.CACert)
		if err != nil {
			return nil, problem.New(problem.InvalidOption, "--ca-cert: %v", err)
		}
		trusted = append(trusted, more...)
	}
	return &http.Client{
		Transport: debuglog.Transport{Next: &http.Transport{
			Proxy: http.ProxyFromEnvironment,
			TLSClientConfig: &tls.Config{
				RootCAs:            trust.Pool(nil, trusted),
				InsecureSkipVerify: r.Insecure,
				MinVersion:         tls.VersionTLS12,
			},
			DisableCompression:     true, // The checksum is of the file as it is stored.
			OnProxyConnectResponse: checkProxyAnswer,
		}},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if len(earlier) >= 10 {
				return problem.New(problem.HTTPStatus, "%s redirects in a loop", display(earlier[0].URL))
			}
			if earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https" && r.SHA256 == "" {
				return problem.New(problem.TLSFailed, "%s redirects to plain HTTP, and there is no checksum", display(earlier[0].URL)).
					Advise("Pass --sha256.")
			}
			return nil
		},
	}, nil
}

func (r *Request) download(ctx context.Context, web *http.Client, source *url.URL, file string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(r.Silence, func() { cancel(context.DeadlineExceeded) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return err
	}
	response, err := web.Do(request)
	if err != nil {
		return explainConnection(err, source)
	}
	defer response.Body.Close()
	if err := checkResponse(response, source); err != nil {
		return err
	}

	digest := sha256.New()
	var received int64
	meter := onWrite(func(size int) {
		silence.Reset(r.Silence)
		received += int64(size)
		if r.Progress != nil {
			r.Progress(received, response.ContentLength)
		}
	})
	switch err := save(file, io.TeeReader(response.Body, io.MultiWriter(digest, meter)), MaxDownloadBytes); {
	case errors.Is(err, context.DeadlineExceeded):
		return problem.New(problem.ConnectionTimeout, "%s stalled after %d bytes", display(source), received)
	case problem.Is(err, problem.Unexpected): // save has explained every error but the reader's.
		return problem.New(problem.Truncated, "%s broke off after %d bytes%s",
			display(source), received, outOf(response.ContentLength))
	case err != nil:
		return err
	}
	return r.verify(file, source, hex.EncodeToString(digest.Sum(nil)), received)
}

// verify checks the downloaded file. Its error includes the size, which reveals a file that a cache has truncated.
func (r *Request) verify(file string, source *url.URL, sum string, size int64) error {
	switch {
	case sum == r.SHA256:
		return nil
	case size == 0:
		return problem.New(problem.Truncated, "%s is empty", display(source))
	case strings.HasPrefix(mediaType(file), "text/html"): // Rancher answers with its web page for a file that it lacks.
		return problem.New(problem.HTMLPage, "%s is a web page, not a driver", display(source))
	case r.SHA256 == "":
		return nil
	default:
		return problem.New(problem.ChecksumMismatch, "%s has %d bytes and the SHA-256 %s, but %s was expected",
			display(source), size, sum, r.SHA256)
	}
}

func outOf(total int64) string {
	if total < 0 {
		return ""
	}
	return fmt.Sprintf(" of %d", total)
}

func explainConnection(err error, source *url.URL) error {
	var (
		explained *problem.Problem
		failed    *url.Error
	)
	if errors.As(err, &explained) {
		return explained
	}
	// After a redirect, it is another host that failed.
	if errors.As(err, &failed) {
		if last, parseErr := url.Parse(failed.URL); parseErr == nil {
			source = last
		}
	}
	return problem.Connection(err, source.Host, "--ca-cert (HARVESTER_FETCH_CA_CERT) or Rancher's tls-additional secret")
}

func checkResponse(response *http.Response, source *url.URL) error {
	switch code := response.StatusCode; {
	case code == http.StatusProxyAuthRequired:
		return problem.New(problem.ProxyFailed, "the proxy answered %s", response.Status)
	case code == http.StatusTooManyRequests, code == http.StatusRequestTimeout, code >= http.StatusInternalServerError:
		return problem.New(problem.ServerUnavailable, "%s answered HTTP %s", display(source), response.Status).
			Advise("Run the command again once the server is up. To test it: curl -I %s", display(source))
	case code != http.StatusOK:
		return problem.New(problem.HTTPStatus, "%s answered HTTP %s", display(source), response.Status)
	case response.ContentLength > MaxDownloadBytes:
		return tooLarge(MaxDownloadBytes)
	}
	return nil
}

// onWrite is a writer that only reports the size of each write.
type onWrite func(size int)

func (report onWrite) Write(data []byte) (int, error) {
	report(len(data))
	return len(data), nil
}

func tooLarge(limit int64) error {
	return problem.New(problem.DownloadTooLarge, "the driver is larger than the limit of %d MiB", limit>>20)
}

// save writes at most limit bytes to a file, and syncs the file to disk.
func save(file string, content io.Reader, limit int64) error {
	output, err := os.Create(file)
	if err == nil {
		var written int64
		written, err = io.Copy(output, io.LimitReader(content, limit+1))
		err = errors.Join(err, output.Sync(), output.Close())
		if written > limit {
			return tooLarge(limit)
		}
	}
	var failed *fs.PathError
	if errors.As(err, &failed) {
		return unwritable(filepath.Dir(filepath.Dir(file)), failed)
	}
	return err
}

func checkProxyAnswer(_ context.Context, proxy *url.URL, request *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	return problem.New(problem.ProxyFailed, "the proxy %s answered %s when asked for %s",
		proxy.Host, response.Status, request.Host)
}

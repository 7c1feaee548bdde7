package download

import (
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const (
	gzipType = "application/x-gzip"
	zipType  = "application/zip"
)

// sniff returns a file's media type.
func sniff(file *os.File) string {
	head := make([]byte, 512)
	n, _ := file.ReadAt(head, 0)
	return http.DetectContentType(head[:n])
}

// checkNotHTML detects the most common wrong download: Rancher answers with its web page for a file that it lacks.
func checkNotHTML(downloaded string, source *url.URL) error {
	file, err := os.Open(downloaded)
	if err != nil {
		return err
	}
	defer file.Close()
	if strings.HasPrefix(sniff(file), "text/html") {
		return problem.New(problem.HTMLPage, "%s is a web page, not a driver", display(source))
	}
	return nil
}

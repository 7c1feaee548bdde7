package bounded

import (
	"io"
	"net/http"
)

// Limits on what a server answers. They count bytes after any decompression.
const (
	// MaxObjectBytes is for one object. The Kubernetes API stores none above 3 MiB, and registries no manifest above 4.
	MaxObjectBytes = 8 << 20
	// maxErrorBytes is how much of an error page is read. The rest is dropped.
	maxErrorBytes = 1 << 20
)

type body struct {
	io.Reader
	io.Closer
}

// LimitBody cuts an error page short, and makes any other body fail past limit.
func LimitBody(response *http.Response, limit int64) {
	var limited io.Reader = NewReader(response.Body, limit)
	if response.StatusCode >= http.StatusMultipleChoices {
		limited = io.LimitReader(response.Body, maxErrorBytes)
	}
	response.Body = body{Reader: limited, Closer: response.Body}
}

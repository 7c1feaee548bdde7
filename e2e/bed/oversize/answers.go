package oversize

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// Answer is what a server sends to any request of a command.
type Answer struct {
	Name, Says string
	// Download says that the command is fetch. Otherwise it is list, and the server stands in for Harvester.
	Download bool
	Handler  http.HandlerFunc
}

// endless sends head, and then more until the client hangs up.
func endless(status int, head, more string) http.HandlerFunc {
	block := []byte(strings.Repeat(more, 1+32<<10/len(more)))
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, err := io.WriteString(w, head)
		for err == nil {
			_, err = w.Write(block)
		}
	}
}

// lists has handler answer only lists. The command first reads one object, Harvester's version.
func lists(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/virtualmachines") {
			handler(w, r)
		} else {
			fmt.Fprint(w, `{"kind":"Any","metadata":{"resourceVersion":"1"}}`)
		}
	}
}

// longNames is a tar.gz of 2 GiB of GNU long-name records, with no file at all.
var longNames = sync.OnceValue(func() []byte {
	const nameBytes = 1 << 19
	var archive bytes.Buffer
	_ = tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: strings.Repeat("a", nameBytes-1), Format: tar.FormatGNU})
	return bytes.Repeat(Gzip(archive.Bytes()[:512+nameBytes]), 4096)
})

// Answers are past a limit.
var Answers = []Answer{
	{
		Name:    "an endless 502 page",
		Says:    "ServerUnavailable",
		Handler: endless(http.StatusBadGateway, "<html>", "Bad gateway. "),
	},
	{Name: "an endless object", Says: "AnswerTooLarge", Handler: endless(http.StatusOK, `{"kind":"`, "a")},
	{
		Name:    "an endless object in a list",
		Says:    "AnswerTooLarge",
		Handler: lists(endless(http.StatusOK, `{"items":[{"kind":"`, "a")),
	},
	{Name: "an endless list", Says: "AnswerTooLarge", Handler: lists(endless(http.StatusOK, `{"items":[`, "{},"))},
	{Name: "a tar of long-name records", Says: "its list of files is larger", Download: true,
		Handler: func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(longNames()) }},
}

// Serve starts the server on loopback, and returns the command line that meets it.
func (a Answer) Serve(folder string) (args []string, stop func()) {
	server := httptest.NewServer(a.Handler)
	stop = func() {
		server.CloseClientConnections()
		server.Close()
	}
	if a.Download {
		longNames()
		return []string{"fetch", server.URL + "/docker-machine-driver-demo.tar.gz", "--output-dir", folder}, stop
	}
	kubeconfig := bed.Kubeconfig(&clientcmdapi.Cluster{Server: server.URL}, &clientcmdapi.AuthInfo{})
	return []string{"list", "--kubeconfig", save(folder, "kubeconfig", []byte(kubeconfig))}, stop
}

package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/tls"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

const assetPath = "/assets/docker-machine-driver-"

// program is a small real executable of this machine, to stand for any node driver.
var program = sync.OnceValue(func() []byte {
	file, _ := exec.LookPath("env")
	content, _ := os.ReadFile(file)
	return content
})

func sum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func gzipped(text string) string {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte(text))
	_ = packer.Close()
	return packed.String()
}

// tarGz gives content to each header that has no size or link of its own.
func tarGz(content []byte, headers ...tar.Header) []byte {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, header := range headers {
		if header.Linkname == "" && header.Size == 0 {
			header.Size = int64(len(content))
		}
		_ = writer.WriteHeader(&header)
		_, _ = writer.Write(content)
	}
	_ = writer.Close()
	return []byte(gzipped(archive.String()))
}

func zipped(t *testing.T, files map[string][]byte) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		file, err := writer.Create(name)
		require.NoError(t, err)
		_, _ = file.Write(content)
	}
	require.NoError(t, writer.Close())
	return archive.Bytes()
}

func serves(content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}

// download is a fetch into a folder that holds an older driver.
type download struct {
	*fixture
	folder string
}

func setUpDownload(t *testing.T) download {
	if runtime.GOOS != "linux" {
		t.Skip("these tests download a Linux program")
	}
	d := download{fixture: setUp(t)}
	d.folder = filepath.Dir(d.write("out/docker-machine-driver-demo", []byte("older")))
	d.Options = nil
	d.Env = map[string]string{"HARVESTER_FETCH_OUTPUT_DIR": d.folder, "HARVESTER_FETCH_CA_CERT": string(d.CA.PEM())}
	return d
}

// serve returns the URL of a driver on a server with the given certificate, or by default a good one.
func (f *fixture) serve(handler http.HandlerFunc, certificates ...tls.Certificate) string {
	server := bed.ServeTLS(append(certificates, f.CA.Issue("127.0.0.1", "rancher.invalid"))[0], handler)
	f.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL + assetPath
}

func (d download) fetch(url string, args ...string) bed.Result {
	return d.Tool(d.ctx, append([]string{"fetch", url}, args...)...)
}

func (d download) folderHolds(want []byte) {
	d.t.Helper()
	entries, err := os.ReadDir(d.folder)
	require.NoError(d.t, err)
	require.Len(d.t, entries, 1)
	require.Equal(d.t, sum(want), sum(d.read(filepath.Join(d.folder, "docker-machine-driver-demo"))))
}

func TestFetchInstallsEachPackaging(t *testing.T) {
	const name = "docker-machine-driver-demo"
	for file, content := range map[string][]byte{
		"demo":                     program(),
		"demo_linux-amd64?sig=abc": program(),
		"demo-amd64.tar.gz": tarGz(program(), tar.Header{Name: "../escapes"}, tar.Header{Name: "/tmp/" + name},
			tar.Header{Name: "./" + name}),
		"demo.zip": zipped(t, map[string][]byte{name: program(), "../escapes": nil}),
	} {
		t.Run(file, func(t *testing.T) {
			d := setUpDownload(t)
			output := d.succeeds(d.fetch(d.serve(serves(content))+file, "--sha256", strings.ToUpper(sum(content))))
			assert.Equal(t, "Installed "+filepath.Join(d.folder, name)+"\n", output)
			d.folderHolds(program())
			assert.NoFileExists(t, filepath.Join(d.Store, "escapes"))
			info, err := os.Stat(filepath.Join(d.folder, name))
			require.NoError(t, err)
			assert.Equal(t, fs.FileMode(0o755), info.Mode())
		})
	}
}

func TestFetchTrust(t *testing.T) {
	d := setUpDownload(t)
	url := d.serve(serves(program())) + "demo"
	checksum := "--sha256=" + sum(program())
	file := d.write("ssl/unhashed name.crt", d.CA.PEM())
	delete(d.Env, "HARVESTER_FETCH_CA_CERT")
	d.fails(d.fetch(url, checksum), "UnknownCA")
	d.fails(d.fetch(url, "--insecure"), "--insecure needs --sha256")
	d.fails(d.fetch(url, "--insecure", "--sha256="+sum(nil)), "ChecksumMismatch")
	d.folderHolds([]byte("older"))

	d.succeeds(d.fetch(url, checksum, "--insecure"), "InsecureTLS")
	d.succeeds(d.fetch(url, checksum, "--ca-cert", file))
	d.succeeds(d.fetch(url, checksum, "--ca-cert", filepath.Dir(file)))
	d.Env["SSL_CERT_DIR"] = "/absent:" + filepath.Dir(file)
	d.succeeds(d.fetch(url), "not verified")
}

// proxy serves CONNECT for any name by a tunnel to one loopback server, or refuses when there is none.
func (d download) proxy(target string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if target == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		upstream, err := net.Dial("tcp", target)
		if !assert.NoError(d.t, err) {
			return
		}
		defer upstream.Close()
		downstream, _, _ := http.NewResponseController(w).Hijack()
		defer downstream.Close()
		fmt.Fprint(downstream, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(downstream, upstream) }()
		_, _ = io.Copy(upstream, downstream)
	}))
	d.t.Cleanup(server.Close)
	return strings.Replace(server.URL, "//", "//user:hunter2@", 1)
}

func TestFetchThroughAProxyAndPastTransientFailures(t *testing.T) {
	d := setUpDownload(t)
	var requests atomic.Int32
	served, err := url.Parse(d.serve(func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			breaksOff(w, r)
		default:
			serves(program())(w, r)
		}
	}))
	require.NoError(t, err)
	d.Env["HTTPS_PROXY"] = d.proxy(served.Host)
	d.succeeds(d.fetch("https://rancher.invalid"+assetPath+"demo", "--sha256="+sum(program())), "HTTP 503",
		"Truncated", "Trying again")
	d.folderHolds(program())
}

func TestFetchWhenDNSKnowsNoSuchName(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("giving fetch its own resolv.conf needs root")
	}
	d := setUpDownload(t)
	server, err := net.ListenPacket("udp", "127.53.0.1:53")
	require.NoError(t, err)
	defer server.Close()
	go func() {
		for query := make([]byte, 512); ; {
			n, asker, err := server.ReadFrom(query)
			if err != nil {
				return
			}
			query[2] = 0x85
			query[3] = 0x83 // The same message, as an authoritative "no such name".
			_, _ = server.WriteTo(query[:n], asker)
		}
	}()
	script := `mount --bind "$1" /etc/resolv.conf && exec docker-machine-driver-harvester fetch "$2"`
	command := d.Program(d.ctx, "unshare", "--mount", "sh", "-c", script, "sh",
		d.write("resolv.conf", []byte("nameserver 127.53.0.1\n")), "https://rancher.invalid"+assetPath+"demo")
	d.fails(bed.Execute(command), "DNSFailed: the name rancher.invalid does not resolve: no such host")
}

func breaksOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", strconv.Itoa(len(program())))
	_, _ = w.Write(program()[:5000])
}

func TestFetchNamesEachCause(t *testing.T) {
	const name = "docker-machine-driver-demo"
	good := program()
	if runtime.GOOS != "linux" {
		t.Skip("these tests download a Linux program")
	}
	foreign := slices.Clone(good)
	tampered := slices.Concat(good, []byte("!"))
	binary.LittleEndian.PutUint16(foreign[18:], uint16(elf.EM_S390))
	archive := tarGz(good, tar.Header{Name: name})
	zipFile := zipped(t, map[string][]byte{name: good})
	closedPort := fmt.Sprintf("127.0.0.1:%d", bed.FreePort())

	from := func(handler http.HandlerFunc, certificates ...tls.Certificate) func(download) string {
		return func(d download) string { return d.serve(handler, certificates...) }
	}
	through := func(proxy func(download) string) func(download) string {
		return func(d download) string {
			d.Env["HTTPS_PROXY"] = proxy(d)
			return "https://rancher.invalid" + assetPath
		}
	}
	type cause struct {
		url      func(download) string
		checksum []byte
		want     []string
	}
	refusedContent := func(content []byte, want ...string) cause { return cause{from(serves(content)), content, want} }
	for title, c := range map[string]cause{
		"unknown CA": {
			from(serves(good), bed.NewCA("Corp Root").Issue("127.0.0.1")), good,
			[]string{"UnknownCA", "CN=Corp Root", "--ca-cert"},
		},
		"missing intermediate": {
			from(serves(good), testBed.CA.Intermediate("Corp Issuing").Issue("127.0.0.1")), good,
			[]string{"UnknownCA", "CN=Corp Issuing", "full chain"},
		},
		"wrong name": {
			from(serves(good), testBed.CA.Issue("other.invalid", "127.0.0.9")), good,
			[]string{"WrongCertificateName", "127.0.0.9"},
		},
		"expired": {
			from(serves(good), testBed.CA.IssueUntil(time.Now().Add(-time.Hour), "127.0.0.1")), good,
			[]string{"CertificateExpired"},
		},
		// Go's resolver refuses a name with an empty label without asking any server.
		"DNS": {func(download) string {
			return "https://rancher..invalid" + assetPath
		}, good, []string{"DNSFailed", "rancher..invalid"}},
		"refused": {func(download) string {
			return "https://user:hunter2@" + closedPort + assetPath
		}, good, []string{"ConnectionRefused", closedPort}},
		"timeout": {func(d download) string {
			d.Env["HARVESTER_FETCH_TIMEOUT"] = "4s"
			return d.serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		}, good, []string{"ConnectionTimeout"}},
		"stall": {func(d download) string {
			d.Env["HARVESTER_FETCH_TIMEOUT"] = "6s"
			return d.serve(func(w http.ResponseWriter, r *http.Request) {
				breaksOff(w, r)
				w.(http.Flusher).Flush()
				<-r.Context().Done()
			})
		}, good, []string{"ConnectionTimeout", "stalled after 5000 bytes"}},
		"proxy down": {through(func(download) string {
			return "http://" + closedPort
		}), good, []string{"ProxyFailed", "NO_PROXY"}},
		"proxy refuses": {
			through(func(d download) string { return d.proxy("") }), good, []string{"ProxyFailed", "407"},
		},
		"HTTP status":   {from(http.NotFound), good, []string{"HTTPStatus", "404"}},
		"HTML page":     {from(serves([]byte("\n<!doctype html><title>Rancher</title>"))), good, []string{"HTMLPage"}},
		"broken off":    {from(breaksOff), good, []string{"Truncated", "after 5000 bytes of"}},
		"empty":         {from(serves(nil)), good, []string{"Truncated"}},
		"half a binary": {from(serves(good[:len(good)/2])), good, []string{"ChecksumMismatch"}},
		"half a tar.gz": {from(serves(archive[:len(archive)/2])), archive, []string{"ChecksumMismatch"}},
		"half a zip":    {from(serves(zipFile[:len(zipFile)/2])), zipFile, []string{"ChecksumMismatch"}},
		"mismatch":      {from(serves(tampered)), good, []string{"ChecksumMismatch", sum(tampered), sum(good)}},
		"architecture":  refusedContent(foreign, "WrongArchitecture", "linux/s390x"),
		"no program":    refusedContent([]byte("plain text"), "InvalidArchive"),
		"a link": refusedContent(tarGz(nil, tar.Header{
			Name:     name,
			Typeflag: tar.TypeSymlink,
			Linkname: "/bin/sh",
		}), "InvalidArchive"),
		"outside": refusedContent(tarGz(good, tar.Header{Name: "../" + name}), "InvalidArchive"),
		"vast unpacked": refusedContent(tarGz(good, tar.Header{Name: name, Size: 2 << 30}), "DownloadTooLarge",
			"1024 MiB"),
		"vast packed": {from(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(1<<30))
		}), good,
			[]string{"DownloadTooLarge", "512 MiB"}},
		"unwritable": {func(d download) string {
			d.Env["HARVESTER_FETCH_OUTPUT_DIR"] = filepath.Join(d.folder, name, "below a file")
			return d.serve(serves(good))
		}, good, []string{"FolderUnwritable"}},
	} {
		t.Run(title, func(t *testing.T) {
			d := setUpDownload(t)
			output := d.fails(d.fetch(c.url(d)+"demo", "--sha256="+sum(c.checksum)), c.want...)
			lines := strings.Split(strings.TrimSpace(output), "\n")
			assert.True(t, strings.HasPrefix(lines[len(lines)-1], c.want[0]+": "), output)
			assert.NotContains(t, output, "hunter2")
			d.folderHolds([]byte("older"))
		})
	}
}

package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestFetchRefusesADamagedArchiveWithNoChecksum(t *testing.T) {
	d := setUpDownload(t)
	// Stored, not compressed, so that only gzip's own checksum can show the damage.
	var archive bytes.Buffer
	packer, err := gzip.NewWriterLevel(&archive, gzip.NoCompression)
	require.NoError(t, err)
	files := tar.NewWriter(packer)
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "docker-machine-driver-demo", Size: int64(len(rig.Program()))}))
	_, err = files.Write(rig.Program())
	require.NoError(t, errors.Join(err, files.Close(), packer.Close()))
	damaged := archive.Bytes()
	damaged[10_000] ^= 1

	d.Fails(d.fetch(d.Serve(rig.Serves(damaged))+"demo"), "InvalidArchive", "checksum")
	d.folderHolds([]byte("older"))
}

func TestFetchDoesNotPrintTheSignatureOfABadRedirect(t *testing.T) {
	d := setUpDownload(t)
	output := d.Fails(d.fetch(d.Serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "https://user:s3cr3t@127.0.0.1:port/driver?sig=s3cr3t")
		w.WriteHeader(http.StatusFound)
	})+"demo"), "Location")
	assert.NotContains(t, output, "s3cr3t")
	assert.NotContains(t, output, "Trying again")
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
	return []byte(rig.Gzipped(archive.String()))
}

// download is a fetch into a folder that holds an older driver.
type download struct {
	*rig.Fixture
	folder string
}

func setUpDownload(t *testing.T) download {
	if runtime.GOOS != "linux" {
		t.Skip("these tests download a Linux program")
	}
	d := download{Fixture: rig.SetUp(t)}
	d.folder = filepath.Dir(d.Write("out/docker-machine-driver-demo", []byte("older")))
	d.Options = nil
	d.Env = map[string]string{"HARVESTER_FETCH_OUTPUT_DIR": d.folder, "HARVESTER_FETCH_CA_CERT": string(d.CA.PEM())}
	return d
}

func (d download) fetch(url string, args ...string) bed.Result {
	return d.Tool(d.Ctx, append([]string{"fetch", url}, args...)...)
}

func (d download) folderHolds(want []byte) {
	d.T.Helper()
	entries, err := os.ReadDir(d.folder)
	require.NoError(d.T, err)
	require.Len(d.T, entries, 1)
	require.Equal(d.T, rig.Sum(want), rig.Sum(d.Read(filepath.Join(d.folder, "docker-machine-driver-demo"))))
}

func TestFetchInstallsEachPackaging(t *testing.T) {
	const name = "docker-machine-driver-demo"
	for file, content := range map[string][]byte{
		"demo":                     rig.Program(),
		"demo_linux-amd64?sig=abc": rig.Program(),
		"demo-amd64.tar.gz": tarGz(rig.Program(), tar.Header{Name: "../escapes"}, tar.Header{Name: "/tmp/" + name},
			tar.Header{Name: "./" + name}),
		"demo.zip": rig.Zipped(t, map[string][]byte{name: rig.Program(), "../escapes": nil}),
	} {
		t.Run(file, func(t *testing.T) {
			d := setUpDownload(t)
			output := d.Succeeds(d.fetch(d.Serve(rig.Serves(content))+file, "--sha256",
				strings.ToUpper(rig.Sum(content))))
			assert.Equal(t, "Installed "+filepath.Join(d.folder, name)+"\n", output)
			d.folderHolds(rig.Program())
			assert.NoFileExists(t, filepath.Join(d.Store, "escapes"))
			info, err := os.Stat(filepath.Join(d.folder, name))
			require.NoError(t, err)
			assert.Equal(t, fs.FileMode(0o755), info.Mode())
		})
	}
}

func TestFetchTrust(t *testing.T) {
	d := setUpDownload(t)
	url := d.Serve(rig.Serves(rig.Program())) + "demo"
	checksum := "--sha256=" + rig.Sum(rig.Program())
	file := d.Write("ssl/unhashed name.crt", d.CA.PEM())
	delete(d.Env, "HARVESTER_FETCH_CA_CERT")
	d.Fails(d.fetch(url, checksum), "UnknownCA")
	d.Fails(d.fetch(url, "--insecure"), "--insecure needs --sha256")
	d.Fails(d.fetch(url, "--insecure", "--sha256="+rig.Sum(nil)), "ChecksumMismatch")
	d.folderHolds([]byte("older"))

	d.Succeeds(d.fetch(url, checksum, "--insecure"), "InsecureTLS")
	d.Succeeds(d.fetch(url, checksum, "--ca-cert", file))
	d.Succeeds(d.fetch(url, checksum, "--ca-cert", filepath.Dir(file)))
	d.Env["SSL_CERT_DIR"] = "/absent:" + filepath.Dir(file)
	d.Succeeds(d.fetch(url), "not verified")
}

// proxy serves CONNECT for any name by a tunnel to one loopback server, or refuses when there is none.
func (d download) proxy(target string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if target == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		upstream, err := net.Dial("tcp", target)
		if !assert.NoError(d.T, err) {
			return
		}
		defer upstream.Close()
		downstream, _, _ := http.NewResponseController(w).Hijack()
		defer downstream.Close()
		fmt.Fprint(downstream, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(downstream, upstream) }()
		_, _ = io.Copy(upstream, downstream)
	}))
	d.T.Cleanup(server.Close)
	return strings.Replace(server.URL, "//", "//user:hunter2@", 1)
}

func TestFetchThroughAProxyAndPastTransientFailures(t *testing.T) {
	d := setUpDownload(t)
	var requests atomic.Int32
	served, err := url.Parse(d.Serve(func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			breaksOff(w, r)
		default:
			rig.Serves(rig.Program())(w, r)
		}
	}))
	require.NoError(t, err)
	d.Env["HTTPS_PROXY"] = d.proxy(served.Host)
	d.Succeeds(d.fetch("https://rancher.invalid"+rig.AssetPath+"demo", "--sha256="+rig.Sum(rig.Program())), "HTTP 503",
		"Truncated", "Trying again")
	d.folderHolds(rig.Program())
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
	command := d.Program(d.Ctx, "unshare", "--mount", "sh", "-c", script, "sh",
		d.Write("resolv.conf", []byte("nameserver 127.53.0.1\n")), "https://rancher.invalid"+rig.AssetPath+"demo")
	d.Fails(bed.Execute(command), "DNSFailed: the name rancher.invalid does not resolve: no such host")
}

func breaksOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", strconv.Itoa(len(rig.Program())))
	_, _ = w.Write(rig.Program()[:5000])
}

func TestFetchNamesEachCause(t *testing.T) {
	const name = "docker-machine-driver-demo"
	good := rig.Program()
	if runtime.GOOS != "linux" {
		t.Skip("these tests download a Linux program")
	}
	foreign := slices.Clone(good)
	tampered := slices.Concat(good, []byte("!"))
	binary.LittleEndian.PutUint16(foreign[18:], uint16(elf.EM_S390))
	archive := tarGz(good, tar.Header{Name: name})
	zipFile := rig.Zipped(t, map[string][]byte{name: good})
	closedPort := fmt.Sprintf("127.0.0.1:%d", bed.FreePort())

	from := func(handler http.HandlerFunc, certificates ...tls.Certificate) func(download) string {
		return func(d download) string { return d.Serve(handler, certificates...) }
	}
	through := func(proxy func(download) string) func(download) string {
		return func(d download) string {
			d.Env["HTTPS_PROXY"] = proxy(d)
			return "https://rancher.invalid" + rig.AssetPath
		}
	}
	type cause struct {
		url      func(download) string
		checksum []byte
		want     []string
	}
	refusedContent := func(content []byte, want ...string) cause { return cause{from(rig.Serves(content)), content, want} }
	for title, c := range map[string]cause{
		"unknown CA": {
			from(rig.Serves(good), bed.NewCA("Corp Root").Issue("127.0.0.1")), good,
			[]string{"UnknownCA", "CN=Corp Root", "--ca-cert"},
		},
		"missing intermediate": {
			from(rig.Serves(good), rig.TestBed.CA.Intermediate("Corp Issuing").Issue("127.0.0.1")), good,
			[]string{"UnknownCA", "CN=Corp Issuing", "full chain"},
		},
		"wrong name": {
			from(rig.Serves(good), rig.TestBed.CA.Issue("other.invalid", "127.0.0.9")), good,
			[]string{"WrongCertificateName", "127.0.0.9"},
		},
		"expired": {
			from(rig.Serves(good), rig.TestBed.CA.IssueUntil(time.Now().Add(-time.Hour), "127.0.0.1")), good,
			[]string{"CertificateExpired"},
		},
		// Go's resolver refuses a name with an empty label without asking any server.
		"DNS": {func(download) string {
			return "https://rancher..invalid" + rig.AssetPath
		}, good, []string{"DNSFailed", "rancher..invalid"}},
		"refused": {func(download) string {
			return "https://user:hunter2@" + closedPort + rig.AssetPath
		}, good, []string{"ConnectionRefused", closedPort}},
		"timeout": {func(d download) string {
			d.Env["HARVESTER_FETCH_TIMEOUT"] = "4s"
			return d.Serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		}, good, []string{"ConnectionTimeout"}},
		"stall": {func(d download) string {
			d.Env["HARVESTER_FETCH_TIMEOUT"] = "6s"
			return d.Serve(func(w http.ResponseWriter, r *http.Request) {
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
		"HTML page":     {from(rig.Serves([]byte("\n<!doctype html><title>Rancher</title>"))), good, []string{"HTMLPage"}},
		"broken off":    {from(breaksOff), good, []string{"Truncated", "after 5000 bytes of"}},
		"empty":         {from(rig.Serves(nil)), good, []string{"Truncated"}},
		"half a binary": {from(rig.Serves(good[:len(good)/2])), good, []string{"ChecksumMismatch"}},
		"half a tar.gz": {from(rig.Serves(archive[:len(archive)/2])), archive, []string{"ChecksumMismatch"}},
		"half a zip":    {from(rig.Serves(zipFile[:len(zipFile)/2])), zipFile, []string{"ChecksumMismatch"}},
		"mismatch":      {from(rig.Serves(tampered)), good, []string{"ChecksumMismatch", rig.Sum(tampered), rig.Sum(good)}},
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
			return d.Serve(rig.Serves(good))
		}, good, []string{"FolderUnwritable"}},
	} {
		t.Run(title, func(t *testing.T) {
			d := setUpDownload(t)
			output := d.Fails(d.fetch(c.url(d)+"demo", "--sha256="+rig.Sum(c.checksum)), c.want...)
			lines := strings.Split(strings.TrimSpace(output), "\n")
			assert.True(t, strings.HasPrefix(lines[len(lines)-1], c.want[0]+": "), output)
			assert.NotContains(t, output, "hunter2")
			d.folderHolds([]byte("older"))
		})
	}
}

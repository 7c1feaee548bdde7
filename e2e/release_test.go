package e2e

import (
	"bytes"
	"debug/elf"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

const archiveName = bed.DriverName + "-" + runtime.GOARCH + ".tar.gz"

func (f *fixture) shell(dir, script string) string {
	f.t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	result := bed.Execute(command)
	require.NoError(f.t, result.Err())
	return result.Output
}

// release builds this platform's files, outside the checkout.
func (f *fixture) release(checkout string) string {
	if runtime.GOOS != "linux" {
		f.t.Skip("the release archive is for Linux")
	}
	dist := f.t.TempDir()
	f.shell(checkout,
		"make dist PLATFORMS=linux/"+runtime.GOARCH+" RELEASE_URL='https://downloads.example.com:8443/a&b' DIST="+dist)
	return dist
}

func TestInstallFromACloneAndFromTheArchive(t *testing.T) {
	f := setUp(t)
	if exec.Command("git", "rev-parse", "HEAD").Run() != nil {
		t.Skip("this is not a git checkout")
	}
	work := t.TempDir()
	f.shell(work, "git clone -q file://"+f.Root+" one; git clone -q file://"+f.Root+" two; make -C one install PREFIX="+
		work+"/prefix")
	dist := f.release(filepath.Join(work, "one"))
	again := f.release(filepath.Join(work, "two"))
	assert.Equal(t, string(f.read(dist+"/sha256sums.txt")), string(f.read(again+"/sha256sums.txt")),
		"two builds of one commit")
	assert.Equal(t, 3, strings.Count(f.shell(dist, "sha256sum -c sha256sums.txt"), ": OK"))
	assert.Equal(t, bed.DriverName+"\n",
		f.shell(work, "mkdir unpacked; tar -C unpacked -xvzf "+filepath.Join(dist, archiveName)))

	assert.Regexp(t, `(?s)"bomFormat": "CycloneDX".*"pkg:golang/github.com/rancher/machine@v`,
		string(f.read(dist+"/"+bed.DriverName+"-"+runtime.GOARCH+".cdx.json")))

	var manifest struct {
		Spec struct{ URL, Checksum string }
	}
	require.NoError(t, k8syaml.Unmarshal(f.read(dist+"/nodedriver-"+runtime.GOARCH+".yaml"), &manifest))
	assert.Equal(t, "https://downloads.example.com:8443/a&b/"+archiveName, manifest.Spec.URL)
	assert.Equal(t, sum(f.read(filepath.Join(dist, archiveName))), manifest.Spec.Checksum)

	for _, folder := range []string{"unpacked", "prefix/bin"} {
		f.DriverDir = filepath.Join(work, folder)
		content := f.read(filepath.Join(f.DriverDir, bed.DriverName))
		assert.LessOrEqual(t, len(content), 50_000_000)
		executable, err := elf.NewFile(bytes.NewReader(content))
		require.NoError(t, err)
		assert.Nil(t, executable.Section(".interp"), "it must be static")
		assert.Contains(t, f.shell(f.DriverDir, "./"+bed.DriverName+" version"),
			strings.TrimSpace(f.shell(f.Root, "git rev-parse HEAD")))
		f.create()
		f.remove()
	}
}

// job is one pod of Rancher's provisioning job, with rancher/machine's real entrypoint.
type job struct {
	ourImage, trustsCA bool
	variables          map[string]string
}

func (j job) run(f *fixture, url, checksum string, args ...string) bed.Result {
	machine, err := bed.ModuleDir("github.com/rancher/machine")
	require.NoError(f.t, err)
	pod := filepath.Join(f.Store, "pod")
	script := fmt.Sprintf(
		`rm -rf pod; mkdir -p pod/bin pod/opt/harvester-driver pod/ssl pod/home; : >pod/termination-log
		install -m 755 %s/package/entrypoint.sh %[1]s/package/download_driver.sh %s pod/bin/`,
		machine, f.RancherMachine())
	if j.ourImage { // What package/Dockerfile.machine adds.
		script += fmt.Sprintf(
			"; cp %s/driver/internal/delivery/jobimage/download_driver.sh pod/bin/; cp %[1]s/bin/%s pod/opt/harvester-driver/",
			f.Root, bed.DriverName)
	}
	if j.trustsCA {
		script += "; cp " + f.write("ca.pem", f.CA.PEM()) + " pod/ssl/cacerts.pem"
	}
	f.shell(f.Store, script+"; chown -R 1000:1000 pod; chmod 755 . ..")

	command := f.Program(f.ctx, "unshare", slices.Concat([]string{
		"--mount", "testdata/job.sh", pod, "--driver-download-url=" + url, "--driver-hash=" + checksum,
	}, args)...)
	for name, value := range j.variables {
		command.Env = append(command.Env, name+"="+value)
	}
	result := bed.Execute(command)
	f.t.Log(result.Output)
	result.Output = string(f.read(filepath.Join(pod, "termination-log"))) // What Rancher shows.
	return result
}

func TestTheProvisioningJob(t *testing.T) {
	if runtime.GOOS != "linux" || os.Getuid() != 0 {
		t.Skip("playing the job needs Linux and root, for a mount namespace and another user")
	}
	release := setUp(t)
	dist := release.release(release.Root)
	files := map[string][]byte{
		"harvester": release.read(filepath.Join(dist, bed.DriverName+"-"+runtime.GOARCH)),
		"harvester-" + runtime.GOARCH + ".tar.gz": release.read(filepath.Join(dist, archiveName)),
	}
	files["harvester-tampered"] = slices.Concat(files["harvester"], []byte("!"))
	files["other"] = program()
	var downloads atomic.Int32
	assets := release.serve(func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		serves(files[strings.TrimPrefix(r.URL.Path, assetPath)])(w, r)
	})
	checksum := sum(files["harvester"])
	downloading := map[string]string{"HARVESTER_DRIVER_SOURCE": "download"}
	insecurely := map[string]string{"HARVESTER_DRIVER_SOURCE": "download", "HARVESTER_FETCH_INSECURE": "true"}

	for _, c := range []struct {
		name, file, says string
		job              job
	}{
		{"ours, built in", "harvester", "Using the built-in", job{ourImage: true}},
		{"ours, with the custom CA", "harvester", "Installed", job{
			ourImage:  true,
			trustsCA:  true,
			variables: downloading,
		}},
		{"ours, insecure with a checksum", "harvester", "InsecureTLS", job{ourImage: true, variables: insecurely}},
		{"stock, our bare binary", "harvester", "ELF", job{trustsCA: true}},
		{"stock, our archive", "harvester-" + runtime.GOARCH + ".tar.gz", "gzip", job{trustsCA: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t)
			prefix, _ := f.stateSecret()
			create, remove := f.asRancherWould()
			downloads.Store(0)
			f.succeeds(c.job.run(f, assets+c.file, sum(files[c.file]), slices.Concat(prefix, create)...), c.says,
				"provisioning complete")
			f.vm()
			f.succeeds(c.job.run(f, assets+c.file, sum(files[c.file]), slices.Concat(prefix, remove)...),
				"Successfully removed")
			f.holds()
			assert.Equal(t, c.name == "ours, built in", downloads.Load() == 0)
		})
	}

	f := release
	f.fails(job{}.run(f, assets+"harvester", checksum, "--version"), "cannot access 'docker-machine-driver-*'",
		"failed sha256 checksum")
	untrusting := job{ourImage: true, variables: downloading}.run(f, assets+"harvester", checksum, "--version")
	assert.NotContains(t, f.fails(untrusting, "UnknownCA"), "hecksum")
	f.fails(job{ourImage: true, variables: insecurely}.run(f, assets+"harvester-tampered", checksum, "--version"),
		"ChecksumMismatch")
	f.succeeds(job{ourImage: true, trustsCA: true}.run(f, assets+"other", sum(program()), "--version"),
		"Installed /usr/local/bin/docker-machine-driver-other")
}

func TestTheFetchPodIsValid(t *testing.T) {
	f := setUp(t)
	pod := &corev1.Pod{}
	require.NoError(t, k8syaml.UnmarshalStrict(f.read("../package/fetch-pod.yaml"), pod))
	pod.Namespace = f.Namespace
	assert.NoError(t, f.Admin.Create(f.ctx, pod, client.DryRunAll))
}

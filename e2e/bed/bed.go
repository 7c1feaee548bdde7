// Package bed is a stand-in for Harvester behind Rancher, made of real parts wherever they run without one.
//
// Real: etcd, kube-apiserver with RBAC, the garbage collector, the CRDs, Harvester's VM mutator and
// validator, KubeVirt's VM validation, and rancher-machine. Stand-ins: Rancher's proxy, KubeVirt's
// power subresources, Harvester's guard on attached volumes, the controllers that would run a VM,
// and, but for package qemu, the guest.
package bed

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	klog "k8s.io/klog/v2"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Bed is a running control plane with its stand-ins. Everything listens on loopback.
type Bed struct {
	// Admin may do anything, and goes around the front.
	Admin client.WithWatch
	// CA signs the front's certificate, as a private CA does Rancher's.
	CA *CA
	// Root is the repository's folder, and Dir a scratch folder that Close removes.
	Root, Dir string

	config     *rest.Config
	cache      ctrlcache.Cache
	front      *httptest.Server
	controller *controller
	projects   sync.Map // By namespace.
	cleanups   []func()
}

// Start brings the bed up, from the programs that "make bed" provides.
func Start() (_ *Bed, err error) {
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	logrus.SetOutput(io.Discard)

	b := &Bed{CA: NewCA("Test bed CA")}
	if b.Root, err = repositoryRoot(); err != nil {
		return nil, err
	}
	if b.Dir, err = os.MkdirTemp("", "harvester-bed-"); err != nil {
		return nil, err
	}
	b.onClose(func() { _ = os.RemoveAll(b.Dir) })
	ctx, cancel := context.WithCancel(context.Background())
	defer b.onClose(cancel)

	for _, step := range []func(context.Context) error{
		b.startAPIServer, b.installCRDs, b.startControllerManager, b.seed, b.startCache, b.startAdmission, b.startController, b.startFront, b.awaitRoles,
	} {
		if err := step(ctx); err != nil {
			b.Close()
			return nil, err
		}
	}
	return b, nil
}

// Close stops all that the bed started.
func (b *Bed) Close() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	b.cleanups = nil
}

func (b *Bed) onClose(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

func repositoryRoot() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(filepath.Dir(string(bytes.TrimSpace(module)))), err
}

// ModuleDir returns where Go keeps the source of one of the bed's dependencies.
func ModuleDir(module string) (string, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	return string(bytes.TrimSpace(dir)), err
}

// Eventually retries attempt until it succeeds, and otherwise returns its last error.
func Eventually(ctx context.Context, timeout time.Duration, attempt func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 25*time.Millisecond, timeout, true, func(context.Context) (bool, error) {
		last = attempt()
		return last == nil, nil
	})
	return cmp.Or(last, err)
}

// Sleep reports whether the whole time passed before ctx ended.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

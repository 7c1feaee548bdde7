package diagnose

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"github.com/rancher/machine/libmachine/drivers"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// maxLoginBytes bounds the file given with --ssh-key, and each file of a machine once it is unpacked.
const maxLoginBytes = decode.MaxBytes

// login is how to reach a guest. The exported fields are those of a machine's saved config.json.
type login struct {
	IPAddress string
	SSHUser   string
	SSHPort   int
	key       []byte
}

// completed fills in the login. It prefers the user's flags, then what the VM reports now, then the saved values.
func (l login) completed(request Request, m *machine) login {
	if m.VM != nil {
		if addr := m.Addresses(m.policy, l.IPAddress).Primary(m.policy.Family); addr.IsValid() {
			l.IPAddress = addr.String()
		}
	}
	if m.node != nil && len(m.node.Status.Addresses) > 0 && m.node.Status.Addresses[0].Type == corev1.NodeInternalIP {
		l.IPAddress = cmp.Or(l.IPAddress, m.node.Status.Addresses[0].Address)
	}
	port, _ := strconv.Atoi(request.Options[spec.OptSSHPort])
	l.IPAddress = cmp.Or(request.Address, l.IPAddress)
	l.SSHUser = cmp.Or(request.Options[spec.OptSSHUser], l.SSHUser, drivers.DefaultSSHUser)
	l.SSHPort = cmp.Or(port, l.SSHPort, drivers.DefaultSSHPort)
	return l
}

// savedLogin reads a machine's key. It accepts a zip only for its own machine, whose address it holds.
func savedLogin(request Request, name string, amongSeveral bool) (login, error) {
	if request.KeyFile == "" {
		return loginFrom(os.DirFS(filepath.Join(request.Store, "machines", name)), ".")
	}
	content, err := bounded.ReadFile(request.KeyFile, maxLoginBytes)
	if err != nil {
		return login{}, fmt.Errorf("--ssh-key cannot be read: %w", err)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return login{key: content}, nil
	}
	err = errors.New("the zip given with --ssh-key holds no id_rsa")
	for _, entry := range archive.File {
		folder := path.Dir(entry.Name)
		switch owner := path.Base(folder); {
		case path.Base(entry.Name) != "id_rsa":
		case rancher.VMName(owner) == name, owner == "." && !amongSeveral:
			return loginFrom(archive, folder)
		default:
			err = errors.New("the zip given with --ssh-key belongs to another machine")
		}
	}
	return login{}, err
}

// loginFrom reads a machine's folder. Rancher's download has the fields at the top, and a store under Driver.
func loginFrom(files fs.FS, folder string) (login, error) {
	var saved struct {
		login
		Driver *login
	}
	if config, err := readFrom(files, path.Join(folder, "config.json")); err == nil {
		_ = json.Unmarshal(config, &saved) // Flags can make up for it.
	}
	l := *cmp.Or(saved.Driver, &saved.login)
	var err error
	if l.key, err = readFrom(files, path.Join(folder, "id_rsa")); err != nil {
		return l, fmt.Errorf("its key cannot be read: %w", err)
	}
	return l, nil
}

func readFrom(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return bounded.ReadAll(file, maxLoginBytes)
}

package ignition

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/coreos/ignition/v2/config/v3_0/types"
	"golang.org/x/crypto/bcrypt"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Additions are what the driver gives a guest in addition to the SSH settings of its spec.
type Additions struct {
	spec.Login
	Hostname      string
	InstallScript []byte
	Links         []spec.Link
}

// These are under /etc, because /usr is read-only, and the user may put /var on another disk.
const (
	machineIDPath     = "/etc/harvester-driver/machine-id"
	installScriptPath = "/etc/harvester-driver/install.sh"
	installedPath     = "/etc/harvester-driver/install.done"
	hostnamePath      = "/etc/hostname"
)

// installUnit runs again at the next boot only if the script did not finish.
const installUnit = `[Unit]
Description=Run Rancher's install script
ConditionPathExists=!` + installedPath + `
Wants=network-online.target
After=network-online.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh ` + installScriptPath + `
ExecStart=/usr/bin/touch ` + installedPath + `
StandardOutput=journal+console

[Install]
WantedBy=multi-user.target
`

// HasLogin reports whether this driver wrote the config. Such a config always holds the machine's key.
func HasLogin(userData []byte) bool { return bytes.Contains(userData, []byte(`"`+machineIDPath+`"`)) }

// driversConfig returns the driver's part of the config. It omits files whose path the user's config also has, since a
// merge would mix the fields of the two entries.
func driversConfig(s *spec.Spec, additions Additions, usersPaths map[string]bool) ([]byte, error) {
	user, files, err := sshLogin(s.SSH, additions.PublicKey)
	if err != nil {
		return nil, err
	}
	// The ID is not in base64, because a removal searches for it in the user data, which
	// survives a clone and a restore.
	files = append(files, fileFrom(machineIDPath, 0o644, "data:,"+additions.MachineID))
	files = append(files, file(hostnamePath, 0o644, additions.Hostname+"\n"))
	files = append(files, networkFiles(s, additions.Links)...)

	config := types.Config{Ignition: types.Ignition{Version: types.MaxVersion.String()}}
	config.Passwd.Users = []types.PasswdUser{user}
	if additions.InstallScript != nil {
		files = append(files, file(installScriptPath, 0o600, string(additions.InstallScript)))
		config.Systemd.Units = []types.Unit{
			{Name: "harvester-install.service", Enabled: ptr.To(true), Contents: ptr.To(installUnit)},
		}
	}
	config.Storage.Files = slices.DeleteFunc(files, func(f types.File) bool { return usersPaths[f.Path] })
	return json.Marshal(config)
}

// plainUserName allows no character that has a special meaning in sudoers.
var plainUserName = regexp.MustCompile(`^\w[\w.@-]*$`)

// sshLogin returns the SSH user and the files that it needs. It sets no groups, because they would replace the groups
// of a user that exists in the image.
func sshLogin(ssh spec.SSH, machineKey string) (user types.PasswdUser, files []types.File, _ error) {
	if !plainUserName.MatchString(ssh.User) {
		return user, nil, problem.New(problem.InvalidOption,
			"--harvester-ssh-user: in an Ignition guest, %q can have only letters, digits and _.@-", ssh.User)
	}
	user.Name = ssh.User
	for _, key := range append([]string{machineKey}, ssh.AuthorizedKeys...) {
		if key := types.SSHAuthorizedKey(key); key != "" && !slices.Contains(user.SSHAuthorizedKeys, key) {
			user.SSHAuthorizedKeys = append(user.SSHAuthorizedKeys, key)
		}
	}
	if ssh.User != "root" {
		sudoers := fmt.Sprintf("%q ALL=(ALL) NOPASSWD:ALL\n", ssh.User)
		files = append(files, file("/etc/sudoers.d/91-harvester-ssh-user", 0o440, sudoers))
	}
	if ssh.Password != "" {
		hash, err := bcrypt.GenerateFromPassword([]byte(ssh.Password), bcrypt.DefaultCost)
		if err != nil {
			return user, nil, problem.New(problem.InvalidOption,
				"--harvester-ssh-password: in an Ignition guest, the password can have at most 72 bytes")
		}
		user.PasswordHash = ptr.To(string(hash))
		const sshdConfig = "/etc/ssh/sshd_config.d/20-harvester-password.conf"
		files = append(files, file(sshdConfig, 0o644, "PasswordAuthentication yes\n"))
	}
	return user, files, nil
}

const dataURL = "data:;base64,"

func file(path string, mode int, content string) types.File {
	return fileFrom(path, mode, dataURL+base64.StdEncoding.EncodeToString([]byte(content)))
}

func fileFrom(path string, mode int, source string) types.File {
	return types.File{
		Node:          types.Node{Path: path, Overwrite: ptr.To(true)},
		FileEmbedded1: types.FileEmbedded1{Mode: &mode, Contents: types.FileContents{Source: &source}},
	}
}

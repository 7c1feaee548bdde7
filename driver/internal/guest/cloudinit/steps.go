package cloudinit

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

var (
	//go:embed guest/login.sh
	loginScript string
	// PackagesScript only defines functions, among them have and missing_packages.
	//
	//go:embed guest/packages.sh
	PackagesScript string
	//go:embed guest/background.sh
	backgroundScript string
)

// cloud-init runs script parts, and the script named "runcmd", in the order of their names.
const (
	beforeUsersCommands = "0-harvester-"
	afterUsersCommands  = "zzzzzzzz-harvester-"
)

const loginPart = beforeUsersCommands + "1-login"

// HasLogin reports whether this driver wrote the user data. Such data always holds the machine's key.
func HasLogin(userData []byte) bool { return bytes.Contains(userData, []byte("filename="+loginPart)) }

// Variables that the user's runcmd exports, such as proxy settings, reach the later steps through a file.
const (
	exportsFile    = "/run/harvester-driver.env"
	saveExports    = "(umask 077; export -p >" + exportsFile + ")"
	restoreExports = "original_path=$PATH\n" +
		"[ ! -r " + exportsFile + " ] || command . " + exportsFile + "\n" +
		"PATH=$PATH:$original_path\n"
)

func driverParts(s *spec.Spec, login spec.Login, installScript []byte) []part {
	parts := []part{
		driverConfig(s, login),
		script(loginPart, ShellVariables(map[string]string{
			"user":        s.SSH.User,
			"password":    s.SSH.Password,
			"machine_key": login.PublicKey,
			"more_keys":   strings.Join(s.SSH.AuthorizedKeys, "\n"),
		})+loginScript),
	}
	if s.GuestPackages {
		variables := ShellVariables(map[string]string{"packages": PackagesScript, "exports": exportsFile})
		parts = append(parts, script(afterUsersCommands+"1-packages", restoreExports+variables+backgroundScript))
	}
	if installScript != nil {
		write := fmt.Sprintf("mkdir -p %s\numask 077\nprintf %%s %s >%s\n",
			path.Dir(InstallScriptPath), shellQuote(string(installScript)), InstallScriptPath)
		parts = append(parts,
			script(beforeUsersCommands+"2-save-install-script", write),
			script(afterUsersCommands+"2-run-install-script", restoreExports+"exec sh "+InstallScriptPath+"\n"))
	}
	return parts
}

// driverConfig also gives the machine's key to the image's default user, as the stock driver does.
// That works minutes before any script runs, and so on a guest that hangs installing packages.
// The ID is here because user data, unlike an annotation, survives a clone and a restore.
func driverConfig(s *spec.Spec, login spec.Login) part {
	config := fmt.Sprintf("%s\n# Machine ID: %s\nssh_authorized_keys: [%+q]\nruncmd: [%+q]\n",
		spec.CloudConfigMarker, login.MachineID, login.PublicKey, saveExports)
	if s.SSH.Password != "" {
		config += "ssh_pwauth: true\n"
	}
	return newPart(spec.CloudConfigForm, "harvester-driver", config).appending()
}

func script(name, body string) part { return newPart(spec.ScriptForm, name, "#!/bin/sh\n"+body) }

// ShellVariables returns a shell assignment for each variable, with the value safely quoted.
func ShellVariables(variables map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(&text, "%s=%s\n", name, shellQuote(variables[name]))
	}
	return text.String()
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

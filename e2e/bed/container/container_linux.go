// Package container stands in for a container runtime. A program gets an image's files over this
// machine's /usr and /etc, its own mounts and processes, and the caller's network. It needs root.
package container

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Spec describes one container.
type Spec struct {
	// Image is a folder with the image's files. Scratch is an empty one that takes what the container writes.
	Image, Scratch string
	Command, Env   []string
	WorkDir        string
	UID, GID       uint32
	Mounts         []Mount
}

// Mount shows a file or folder of this machine inside the container.
type Mount struct{ Source, Target string }

// Command prepares a container. helper is a program that calls Init. Killing it ends all that runs inside.
func Command(ctx context.Context, helper string, spec Spec) (*exec.Cmd, error) {
	file := filepath.Join(spec.Scratch, "spec.json")
	encoded, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, helper, file)
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWPID, Unshareflags: syscall.CLONE_NEWNS, Setpgid: true, Pdeathsig: syscall.SIGKILL,
	}
	return command, os.WriteFile(file, encoded, 0o600)
}

// Init is the first process of a container that Command has prepared. It returns the program's exit code.
func Init(specFile string) (int, error) {
	if os.Getpid() != 1 {
		return 0, errors.New(
			"this must be the first process of new namespaces, or it would mount over the machine's own files")
	}
	var spec Spec
	encoded, err := os.ReadFile(specFile)
	if err == nil {
		err = json.Unmarshal(encoded, &spec)
	}
	if err != nil {
		return 0, err
	}
	root := filepath.Join(spec.Scratch, "root")
	if err := spec.assemble(root); err != nil {
		return 0, err
	}
	// env finds the program on the container's own PATH.
	program := exec.Command("/usr/bin/env", spec.Command...)
	program.Env = spec.Env
	program.Dir = spec.WorkDir
	program.Stdout = os.Stdout
	program.Stderr = os.Stderr
	program.SysProcAttr = &syscall.SysProcAttr{
		Chroot: root, Credential: &syscall.Credential{Uid: spec.UID, Gid: spec.GID},
	}
	if err := program.Run(); program.ProcessState == nil {
		return 0, err
	}
	return program.ProcessState.ExitCode(), nil
}

func (s Spec) assemble(root string) error {
	// This machine's /usr/local stays out: a driver that is installed there must not be found.
	for _, layer := range []struct {
		dir     string
		overOwn bool
	}{{"/", false}, {"/etc", true}, {"/usr", true}, {"/usr/local", false}} {
		if err := s.overlay(root, layer.dir, layer.overOwn); err != nil {
			return err
		}
	}
	for _, dir := range []string{"bin", "sbin", "lib", "lib64"} {
		if err := os.Symlink("usr/"+dir, filepath.Join(root, dir)); err != nil {
			return err
		}
	}
	for dir, kind := range map[string]string{"proc": "proc", "tmp": "tmpfs"} {
		if err := mount(kind, filepath.Join(root, dir), kind, ""); err != nil {
			return err
		}
	}
	for _, m := range append([]Mount{{"/dev/null", "/dev/null"}, {"/dev/urandom", "/dev/urandom"}}, s.Mounts...) {
		if err := bind(m.Source, filepath.Join(root, m.Target)); err != nil {
			return fmt.Errorf("mounting %s: %w", m.Target, err)
		}
	}
	return nil
}

func (s Spec) overlay(root, dir string, overOwn bool) error {
	scratch := filepath.Join(s.Scratch, "layer"+strings.ReplaceAll(dir, "/", "-"))
	lower := filepath.Join(s.Image, dir)
	upper := filepath.Join(scratch, "upper")
	work := filepath.Join(scratch, "work")
	if err := errors.Join(os.MkdirAll(lower, 0o755), os.MkdirAll(upper, 0o755), os.MkdirAll(work, 0o755)); err != nil {
		return err
	}
	if overOwn {
		lower += ":" + dir
	}
	return mount("overlay", filepath.Join(root, dir), "overlay", fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s",
		lower, upper, work))
}

func mount(source, target, kind, options string) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	return os.NewSyscallError("mounting "+target, syscall.Mount(source, target, kind, 0, options))
}

func bind(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else {
		err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, nil, 0o644))
	}
	if err != nil {
		return err
	}
	return syscall.Mount(source, target, "", syscall.MS_BIND, "")
}

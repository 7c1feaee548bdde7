//go:build !linux

package bed

import "syscall"

// OwnGroup gives a child its own process group.
func OwnGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

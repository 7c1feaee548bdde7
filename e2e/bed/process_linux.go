package bed

import "syscall"

// OwnGroup gives a child its own process group, and ends it if the bed dies without Close.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

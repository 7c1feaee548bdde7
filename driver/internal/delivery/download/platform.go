package download

import (
	"cmp"
	"debug/elf"
	"debug/macho"
	"runtime"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

var (
	elfArchitectures = map[elf.Machine]string{
		elf.EM_X86_64:  "amd64",
		elf.EM_AARCH64: "arm64",
		elf.EM_386:     "386",
		elf.EM_ARM:     "arm",
		elf.EM_S390:    "s390x",
		elf.EM_RISCV:   "riscv64",
		elf.EM_PPC64:   "ppc64le",
	}
	machoArchitectures = map[macho.Cpu]string{macho.CpuAmd64: "amd64", macho.CpuArm64: "arm64"}
)

// checkPlatform spares the user a later "exec format error".
func checkPlatform(binary string) error {
	var built string
	if program, err := elf.Open(binary); err == nil {
		defer program.Close()
		built = "linux/" + cmp.Or(elfArchitectures[program.Machine], program.Machine.String())
	} else if program, err := macho.Open(binary); err == nil {
		defer program.Close()
		built = "darwin/" + cmp.Or(machoArchitectures[program.Cpu], program.Cpu.String())
	} else {
		return problem.New(problem.InvalidArchive, "the driver is not a Linux or macOS program")
	}
	here := runtime.GOOS + "/" + runtime.GOARCH
	isCompatible := built == "linux/386" && here == "linux/amd64"
	if built != here && !isCompatible {
		return problem.New(problem.WrongArchitecture, "the driver is built for %s, and this machine is %s", built, here)
	}
	return nil
}

// Package oversize makes inputs and answers that are past the driver's limits, and large ones that are within them.
// The tests check what the driver says of each, and the benchmarks what each costs.
package oversize

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Input is a command line that ends without Harvester's help.
type Input struct {
	Name string
	// Says is in the output.
	Says string
	// Args writes the files that it needs into a folder. size is 1 or 10 for a large input, and unused otherwise.
	Args func(folder string, size int) []string
}

func save(folder, name string, content []byte) string {
	file := filepath.Join(folder, name)
	if err := os.WriteFile(file, content, 0o600); err != nil {
		panic(err)
	}
	return file
}

const poolHead = "kind: HarvesterConfig\nimageName: img\ndiskSize: '20'\nnetworkName: net-a\n"

func doctorOf(folder, pool string) []string {
	return []string{"doctor", "-f", save(folder, "pool.yaml", []byte(poolHead+pool))}
}

// field is a pool with one more field, in base64 of gzip if it is user data and else in base64.
func field(name string, value func(size int) string) func(string, int) []string {
	return func(folder string, size int) []string {
		content := []byte(value(size))
		if name == "userData" {
			content = Gzip(content)
		}
		return doctorOf(folder, name+": "+base64.StdEncoding.EncodeToString(content)+"\n")
	}
}

func fixed(text func() string) func(int) string { return func(int) string { return text() } }

func flags(args ...string) func(string, int) []string {
	return func(string, int) []string { return args }
}

// numbered repeats a format with 0, 1, 2 and so on.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// Gzip compresses content.
func Gzip(content []byte) []byte {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(content)
	_ = packer.Close()
	return packed.Bytes()
}

func aliased(times int) string {
	return "a: &a " + strings.Repeat("x", 60_000) + "\nb: [" + strings.Repeat("*a,", times) + "]\n"
}

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

func noise() string {
	random := make([]byte, 7_500_000)
	_, _ = rand.Read(random)
	return "a: " + base64.StdEncoding.EncodeToString(random)
}

func hugeFile(folder string) string {
	file := save(folder, "huge", nil)
	if err := os.Truncate(file, 1<<30); err != nil {
		panic(err)
	}
	return file
}

func zipThatExpands(folder string) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	key, _ := writer.Create("id_rsa")
	for range 100 {
		_, _ = key.Write(make([]byte, 1<<20))
	}
	_ = writer.Close()
	return save(folder, "key.zip", archive.Bytes())
}

const nearly16MiB = 16<<20 - 100

// Refused are past a limit.
var Refused = []Input{
	{"vm-patch, 60 KB aliased 2,000 times", "once its aliases are expanded",
		field("vmPatch", fixed(func() string { return aliased(2000) }))},
	{"vm-patch of 9,000 levels", "nested more than 100 levels",
		field("vmPatch", fixed(func() string { return "spec: " + nested(9000) }))},
	{"vm-patch with the quantity 1e-99999999", "malformed or out of range",
		field("vmPatch", fixed(func() string {
			return `spec: {template: {spec: {domain: {memory: {guest: "1e-99999999"}}}}}`
		}))},
	{"user data, a flow list of 16 MiB", "more than 300000 keys and list entries",
		field("userData", fixed(func() string { return "a: [" + strings.Repeat("a,", nearly16MiB/2) + "]" }))},
	{"user data, 16 MiB of newlines", "more than 500000 lines",
		field("userData", fixed(func() string { return strings.Repeat("\n", nearly16MiB) + "a: b" }))},
	{"user data with a tab and 9,000 levels", "nested more than 100 levels",
		field("userData", fixed(func() string { return "a:\t" + nested(9000) }))},
	{"user data that unpacks to 100 MiB", "larger than the limit of 16 MiB",
		field("userData", fixed(func() string { return strings.Repeat("a", 100<<20) }))},
	{"user data, 10 MB that do not compress", "CloudInitTooLarge", field("userData", fixed(noise))},
	{"Ignition of 9,000 levels", "nested more than 100 levels",
		field("userData", fixed(func() string { return `{"ignition":{"version":"3.4.0"},"a":` + nested(9000) + "}" }))},
	{"10,000 bad comments", "more than 1000 #harvester lines",
		field("userData", fixed(func() string { return numbered("#harvester option-%d: x\n", 10_000) }))},
	{"25 MIME parts of 250,000 entries", "counting all its parts",
		field("userData", fixed(func() string {
			part := "--b\nContent-Type: text/cloud-config\n\na: [" + strings.Repeat("1,", 250_000) + "]\n"
			return "Content-Type: multipart/mixed; boundary=b\n\n" + strings.Repeat(part, 25) + "--b--\n"
		}))},
	{"50,000 SSH keys", "more than the limit of 2000 keys",
		func(folder string, _ int) []string {
			const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f,"
			return doctorOf(folder, "guestOs: flatcar\nsshAuthorizedKeys: "+strings.Repeat(key, 50_000)+"\n")
		}},
	{"10,000 bad labels", "9980 more are not listed",
		func(folder string, _ int) []string {
			return doctorOf(folder, "vmLabels: "+numbered("a b%d=c,", 10_000)+"\n")
		}},
	{"-f with 50,000 keys", "49980 more are not listed",
		func(folder string, _ int) []string { return doctorOf(folder, numbered("key%d: a\n", 50_000)) }},
	{"-f with 60 KB aliased 2,000 times", "once its aliases are expanded",
		func(folder string, _ int) []string { return doctorOf(folder, aliased(2000)) }},
	{"-f of 1 GiB", "larger than the limit of 64 MiB",
		func(folder string, _ int) []string { return []string{"doctor", "-f", hugeFile(folder)} }},
	{"-f /dev/zero", "larger than the limit of 64 MiB", flags("doctor", "-f", "/dev/zero")},
	{"cloud-config /dev/zero", "larger than the limit of 16 MiB", flags("doctor",
		"--harvester-cloud-config=/dev/zero")},
	{"private key /dev/zero", "larger than the limit of 1 MiB", flags("doctor",
		"--harvester-ssh-private-key-path=/dev/zero")},
	{"kubeconfig /dev/zero", "larger than the limit of 16 MiB", flags("list", "--kubeconfig=/dev/zero")},
	{"kubeconfig, 60 KB aliased 2,000 times", "once its aliases are expanded",
		func(folder string, _ int) []string {
			return []string{"list", "--kubeconfig", save(folder, "kubeconfig", []byte(aliased(2000)))}
		}},
	{"a key's zip that expands", "larger than the limit of 16 MiB",
		func(folder string, _ int) []string {
			return []string{"diagnose", "web-1", "--ssh-address=127.0.0.1", "--ssh-key", zipThatExpands(folder)}
		}},
}

// Large are within the limits, at both sizes.
var Large = []Input{
	{"user data, a list of 25,000", "passed  cloud-init",
		field("userData", func(size int) string { return "packages:\n" + strings.Repeat("- jq\n", size*25_000) })},
	{"user data with a tab, a list of 25,000", "passed  cloud-init",
		field("userData", func(size int) string { return "packages:\t\n" + strings.Repeat("- jq\n", size*25_000) })},
	{"user data, a script of 1.5 MB", "passed  cloud-init",
		field("userData", func(size int) string {
			return "#!/bin/sh\n" + strings.Repeat("echo the same line once more, and again\n", size*37_500)
		})},
	{"user data, 6,000 long comments", "passed  cloud-init",
		field("userData", func(size int) string {
			return strings.Repeat("# "+strings.Repeat("word ", 50)+"\n", size*6000) + "packages: [jq]\n"
		})},
	{"Ignition, 1,000 files", "passed  Ignition",
		field("userData", func(size int) string {
			files := numbered(`{"path":"/%d"},`, size*1000) + `{"path":"/z"}`
			return `{"ignition":{"version":"3.4.0"},"storage":{"files":[` + files + `]}}`
		})},
	{"vm-patch, 1,500 labels", "passed  options",
		field("vmPatch", func(size int) string {
			return "metadata:\n  labels:\n" + numbered("    a%d: b\n", size*1500)
		})},
	{"-f with 25,000 keys", "more are not listed",
		func(folder string, size int) []string { return doctorOf(folder, numbered("key%d: a\n", size*25_000)) }},
}

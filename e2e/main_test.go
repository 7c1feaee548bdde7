// Package e2e tests the built driver from outside, through rancher-machine, against the bed.
package e2e

import (
	"flag"
	"log"
	"os"
	"sync/atomic"
	"testing"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

var (
	testBed  *bed.Bed
	projects atomic.Int32
)

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	if testBed, err = bed.Start(); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	testBed.Close()
	os.Exit(code)
}

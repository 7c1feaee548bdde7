// Package pools tests the driver under Rancher's own controllers. It needs root: see "make test-rancher".
package pools

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"testing"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
)

var (
	testBed *bed.Bed
	server  *rancher.Rancher
)

func TestMain(m *testing.M) {
	flag.Parse()
	if err := run(m); err != nil {
		log.Print(err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if testBed, err = bed.Start(); err != nil {
		return err
	}
	defer testBed.Close()
	const realGuests = true
	if server, err = rancher.Start(context.Background(), testBed, realGuests); err != nil {
		return err
	}
	if m.Run() != 0 {
		return errors.New("tests failed")
	}
	if flag.Lookup("test.run").Value.String()+flag.Lookup("test.skip").Value.String() != "" {
		return nil
	}
	return checkManualsQuotes()
}

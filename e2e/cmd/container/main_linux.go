// Command container is the first process of each of the bed's containers.
package main

import (
	"log"
	"os"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/container"
)

func main() {
	code, err := container.Init(os.Args[len(os.Args)-1])
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

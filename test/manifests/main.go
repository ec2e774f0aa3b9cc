// Manifests checks a deployment file with the code that would read it, and prints it as a JSON array.
//
//	manifests dockerfile < Dockerfile
//	helm template ... | manifests kubernetes
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
)

var readers = map[string]func(io.Reader) ([]any, error){"dockerfile": readDockerfile, "kubernetes": readObjects}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || readers[os.Args[1]] == nil {
		log.Fatal("usage: manifests (dockerfile | kubernetes) < FILE")
	}
	parts, err := readers[os.Args[1]](os.Stdin)
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(parts)
	}
	if err != nil {
		log.Fatal(err)
	}
}

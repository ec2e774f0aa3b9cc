package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const version = "5.0.9"

const project = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>henge</groupId>
  <artifactId>reference</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>cassandra-all</artifactId>
      <version>` + version + `</version>
    </dependency>
  </dependencies>
</project>
`

// install returns the directory of Cassandra's jars, which Maven fills the first time.
func install(cache string) (string, error) {
	jars := filepath.Join(cache, version)
	if _, err := os.Stat(jars); err == nil {
		return jars, nil
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(cache, "install")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), []byte(project), 0o644); err != nil {
		return "", err
	}
	fmt.Println("installing Cassandra", version, "into", jars)
	maven := exec.Command("mvn", "--batch-mode", "--quiet", "dependency:copy-dependencies", "-DoutputDirectory=jars")
	maven.Dir, maven.Stdout, maven.Stderr = work, os.Stdout, os.Stderr
	if err := maven.Run(); err != nil {
		return "", fmt.Errorf("running Maven: %w", err)
	}
	// The rename keeps an interrupted download from passing for a whole one.
	return jars, os.Rename(filepath.Join(work, "jars"), jars)
}

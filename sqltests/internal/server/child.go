package server

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"syscall"
)

// BuildPgvenn builds the pgvenn command into dir and returns its path.
func BuildPgvenn(dir string) (string, error) {
	binary := filepath.Join(dir, "pgvenn")
	if out, err := exec.Command("go", "build", "-o", binary, "pgvenn/cmd/pgvenn").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return binary, nil
}

// StartChild runs `pgvenn serve` on a data directory, which Stop leaves in place.
func StartChild(binary, dataDir string, flags ...string) (*Server, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	args := append([]string{"serve", "--data", dataDir, "--listen", address(port)}, flags...)
	return launch(exec.Command(binary, args...), port, syscall.SIGTERM)
}

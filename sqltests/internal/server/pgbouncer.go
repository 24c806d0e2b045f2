package server

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// StartPgBouncer starts the pgbouncer on the PATH, with a configuration that makes it listen on a port.
func StartPgBouncer(config func(port int) string) (s *Server, err error) {
	dir, err := os.MkdirTemp("", "pgvenn-pgbouncer-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	owner, err := dropRoot(dir)
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "pgbouncer.ini")
	if err := os.WriteFile(file, []byte(config(port)), 0o644); err != nil {
		return nil, err
	}
	cmd := exec.Command("pgbouncer", file)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
	return launch(cmd, port, syscall.SIGINT)
}

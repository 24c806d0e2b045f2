package server

import (
	"context"
	"net"
	"os/exec"
	"syscall"
)

// StartCommand starts a pgvenn that listens on a port, whatever it asks of clients.
func StartCommand(cmd *exec.Cmd, port int) (*Server, error) {
	return launchUntil(cmd, port, syscall.SIGTERM, func(_ *Server, ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address(port))
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

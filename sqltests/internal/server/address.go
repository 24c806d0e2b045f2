package server

import (
	"net"
	"strconv"
)

func address(port int) string { return net.JoinHostPort(Host, strconv.Itoa(port)) }

// FreePort returns a port on loopback that nothing listens on.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", address(0))
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// FreeAddress is FreePort as HOST:PORT.
func FreeAddress() (string, error) {
	port, err := FreePort()
	return address(port), err
}

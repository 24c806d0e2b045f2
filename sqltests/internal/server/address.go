package server

// FreeAddress returns a HOST:PORT on loopback that nothing listens on.
func FreeAddress() (string, error) {
	port, err := freePort()
	return address(port), err
}

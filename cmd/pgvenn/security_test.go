package main

import (
	"net"
	"testing"
)

// TestOnlyLoopbackIsServedWithoutAPassword binds nothing, so that it could not listen even if the check were lost.
func TestOnlyLoopbackIsServedWithoutAPassword(t *testing.T) {
	for listen, loopback := range map[string]bool{"127.0.0.1:0": true, "[::1]:0": true, "0.0.0.0:0": false, ":0": false, "[::]:0": false} {
		address := must(net.ResolveTCPAddr("tcp", listen))
		if served := checkExposure(address, false) == nil; served != loopback {
			t.Errorf("%s without a password: served is %v", listen, served)
		}
		if err := checkExposure(address, true); err != nil {
			t.Errorf("%s with a password: %v", listen, err)
		}
	}
}

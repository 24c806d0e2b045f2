package main

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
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

func writeFile(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// certificateFiles makes a self-signed certificate for 127.0.0.1.
func certificateFiles(t *testing.T) (certificate, key string) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = "127.0.0.1"
	signed := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))
	return writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}))
}

func TestSecurityFlagsAreChecked(t *testing.T) {
	serve := []string{"serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0"}
	junk := writeFile(t, []byte("\n"))
	wantRefusal(t, "is empty", append(serve, "--password-file", junk)...)
	wantRefusal(t, "--tls-key", append(serve, "--tls-cert", junk)...)
	wantRefusal(t, "PEM", append(serve, "--tls-cert", junk, "--tls-key", junk)...)
	wantRefusal(t, "needs --tls-cert", append(serve, "--tls-required")...)
}

func TestPsqlOverTLS(t *testing.T) {
	if _, err := exec.LookPath("psql"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("psql is not installed")
	}
	// SASLprep turns the ligature into two letters, on both sides.
	const secret = "\ufb01rst sécret"
	certificate, key := certificateFiles(t)
	server := start(t, `listen=127.0.0.1:(\d+)`, command(t, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0",
		"--tls-cert", certificate, "--tls-key", key, "--tls-required", "--password-file", writeFile(t, []byte(secret+"\r\n"))))
	verified := "?sslmode=verify-full&sslrootcert=" + certificate
	for _, c := range []struct{ options, password, want string }{
		{verified + "&channel_binding=require", secret, "postgres\n"},
		{verified + "&channel_binding=disable", "first sécret", "postgres\n"},
		{verified, "wrong", `password authentication failed for user "postgres"`},
		{"?sslmode=disable", secret, "only connections that use TLS"},
	} {
		psql := exec.CommandContext(t.Context(), "psql", "-XAtw", "-c", "SELECT current_user", server.url()+c.options)
		psql.Env = append(os.Environ(), "PGPASSWORD="+c.password)
		got, err := psql.CombinedOutput()
		if !strings.Contains(string(got), c.want) || (err == nil) != (c.want == "postgres\n") {
			t.Errorf("%s with %q: got %v and %q", c.options, c.password, err, got)
		}
	}
	config := must(pgx.ParseConfig(server.url() + verified))
	config.Password = "first sécret"
	must(pgx.ConnectConfig(t.Context(), config)).Close(t.Context())
}

func TestRolesOutliveARestartAndPasswordsLeaveNoTrace(t *testing.T) {
	const first, second = "hunter-one", "hunter-two"
	dir := t.TempDir()
	cmd := command(t, "serve", "--data", dir, "--listen", "127.0.0.1:0")
	cmd.Env = append(cmd.Env, passwordVariable+"="+first)
	server := start(t, `listen=127.0.0.1:(\d+)`, cmd)
	login := func(user, password string) (*pgx.Conn, error) {
		return pgx.Connect(t.Context(), "postgres://"+user+":"+password+"@127.0.0.1:"+server.port+"/postgres")
	}
	admin := must(login("postgres", first))
	// Some changes come back from a checkpoint, and some from the log.
	for _, sql := range []string{
		"CREATE USER ann PASSWORD '" + second + "'; CREATE ROLE staff ROLE ann; CREATE TABLE t (); CREATE TABLE u ()",
		"GRANT SELECT ON t, u TO staff; ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO ann", "CHECKPOINT", "REVOKE ALL ON u FROM staff",
	} {
		must(admin.Exec(t.Context(), sql))
	}
	if err := server.stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}

	server = serve(t, dir)
	if _, err := login("postgres", ""); err == nil {
		t.Error("the server no longer asks for the password")
	}
	must(must(login("postgres", first)).Exec(t.Context(), "CREATE TABLE later ()"))
	ann := must(login("ann", second))
	must(ann.Exec(t.Context(), "SELECT FROM t, later"))
	if _, err := ann.Exec(t.Context(), "SELECT FROM u"); err == nil {
		t.Error("a revoked privilege has come back")
	}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && bytes.Contains(must(os.ReadFile(path)), []byte("hunter")) {
			t.Errorf("%s holds a password", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

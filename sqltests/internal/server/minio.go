package server

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"pgvenn/internal/bucket"
)

// Bucket is the bucket that StartMinIO makes.
const Bucket = "tags"

const accessKey, secretKey = "test-access-key", "test-secret-key"

// StartMinIO starts the minio on the PATH, with its objects in a directory. It points this process's AWS
// variables, and so those of later children, at that server alone.
func StartMinIO(dir string) (*Server, error) {
	port, err := FreePort()
	if err = errors.Join(err, os.MkdirAll(filepath.Join(dir, Bucket), 0o755)); err != nil {
		return nil, err
	}
	return StartMinIOAt(dir, port)
}

// StartMinIOAt brings back a MinIO that was stopped.
func StartMinIOAt(dir string, port int) (*Server, error) {
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": "http://" + address(port), "AWS_ENDPOINT_URL_S3": "", "AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": secretKey,
		"AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_EC2_METADATA_DISABLED": "true",
	} {
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command("minio", "server", "--quiet", "--address", address(port), "--certs-dir", filepath.Join(dir, ".certs"), dir)
	cmd.Env = append(os.Environ(), "MINIO_ROOT_USER="+accessKey, "MINIO_ROOT_PASSWORD="+secretKey, "MINIO_BROWSER=off", "MINIO_UPDATE=off")
	return launchUntil(cmd, port, syscall.SIGTERM, func(_ *Server, ctx context.Context) error {
		b, err := bucket.Open(ctx, Bucket)
		if err == nil {
			_, err = b.List(ctx, "")
		}
		return err
	})
}

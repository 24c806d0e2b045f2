package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// chdbVersion is the version of the npm package in which ClickHouse's makers ship it as a library.
const chdbVersion = "3.4.0"

//go:embed bridge.cjs
var bridge string

// clickHouse is ClickHouse in a Node.js child. Its times are taken in that process, so it pays for no pipe.
type clickHouse struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
}

// installChdb returns a node_modules directory that holds chdb, installing it in the user's cache if need be.
func installChdb(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "pgvenn", "chdb-"+chdbVersion)
	modules := filepath.Join(prefix, "node_modules")
	if _, err := os.Stat(filepath.Join(modules, "chdb")); err == nil {
		return modules, nil
	}
	output, err := exec.CommandContext(ctx, "npm", "install", "--prefix", prefix, "chdb@"+chdbVersion).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("installing ClickHouse needs Node.js and npm: %w\n%s", err, output)
	}
	return modules, nil
}

func startClickHouse(ctx context.Context, dir string) (*clickHouse, error) {
	modules, err := installChdb(ctx)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "node", "-e", bridge, dir)
	cmd.Env, cmd.Stderr = append(os.Environ(), "NODE_PATH="+modules), os.Stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &clickHouse{cmd: cmd, requests: requests, replies: json.NewDecoder(replies)}, cmd.Start()
}

func (c *clickHouse) ask(_ context.Context, sql string) (answer, error) {
	var reply struct {
		Text, Error string
		Nanoseconds time.Duration
	}
	if err := json.NewEncoder(c.requests).Encode(sql); err != nil {
		return answer{}, err
	}
	if err := c.replies.Decode(&reply); err != nil {
		return answer{}, fmt.Errorf("ClickHouse has ended: %w", err)
	}
	if reply.Error != "" {
		return answer{}, fmt.Errorf("ClickHouse: %s\nin %s", reply.Error, sql)
	}
	return answer{text: strings.TrimSpace(reply.Text), time: reply.Nanoseconds}, nil
}

func (c *clickHouse) stop() error { return errors.Join(c.requests.Close(), c.cmd.Wait()) }

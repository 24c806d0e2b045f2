// Package stress puts a server process under many connections that read, write, refresh, cancel and hang up at once.
// It fails on a wrong answer, and on growth in memory, files or goroutines.
package stress

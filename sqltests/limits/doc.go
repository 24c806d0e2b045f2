// Package limits tests docs/limits.md: that large statements work at a cost in proportion to their size, and that
// no statement takes a server process down.
package limits

// Package manual runs the examples of the README and of docs/, as a reader would. ../README.md gives the rules.
package manual

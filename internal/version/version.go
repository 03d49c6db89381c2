// Package version tells which release of pgmbench a program is.
package version

// Version is set by the Makefile, from the file VERSION.
var Version = "dev"

// Package version tells which release of pgmbench a program is.
package version

// Version is also the tag of the images. The Makefile reads it from here.
const Version = "0.2.0"

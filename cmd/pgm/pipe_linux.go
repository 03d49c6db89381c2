package main

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets a pipe hold whole puzzles, which spares both ends most of their waiting.
func widenPipe(w io.Writer) {
	if file, isFile := w.(*os.File); isFile {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETPIPE_SZ, 1<<20) // fails unless it is a pipe
	}
}

// Package parallel spreads work over cores, and keeps its results in order.
package parallel

import (
	"iter"
	"runtime"
	"sync"
)

// maxDepth bounds memory on machines with very many cores.
const maxDepth = 32

// Depth is the number of slots that keeps all cores busy.
func Depth() int { return min(2*runtime.GOMAXPROCS(0), maxDepth) }

// Ordered calls work for up to depth items at a time, and consume for each in turn on the caller's goroutine. The two
// meet in a slot, which later items use again, so its buffers are allocated once. Ordered returns the first error in
// the order of the items, after all work has ended.
func Ordered[Item, Slot any](items iter.Seq[Item], depth int, work func(Item, *Slot) error, consume func(*Slot) error) error {
	type job struct {
		slot Slot
		done chan error
	}
	free, started, stop := make(chan *job, depth), make(chan *job, depth), make(chan struct{})
	for range depth {
		free <- &job{done: make(chan error, 1)}
	}
	var running sync.WaitGroup
	defer running.Wait()
	defer close(stop)
	running.Go(func() {
		defer close(started)
		for item := range items {
			select {
			case j := <-free:
				running.Go(func() { j.done <- work(item, &j.slot) })
				started <- j
			case <-stop:
				return
			}
		}
	})
	for j := range started {
		if err := <-j.done; err != nil {
			return err
		}
		if err := consume(&j.slot); err != nil {
			return err
		}
		free <- j
	}
	return nil
}

// Span is the numbers from From up to To, without To.
type Span struct{ From, To int }

// Spans cuts from..to into spans of the given length. The last may be shorter.
func Spans(from, to, length int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for start := from; start < to && yield(Span{start, min(start+length, to)}); start += length {
		}
	}
}

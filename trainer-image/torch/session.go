package torch

import "runtime"

// Options say where a session computes.
type Options struct {
	Threads int
	// CUDA puts all tensors on the first GPU. If there is none, Run fails.
	CUDA bool
	// TF32 lets a GPU round the inputs of matrix products and convolutions to that format.
	TF32 bool
	// Float64 makes Real that type, so that a comparison with another program is not blurred by rounding.
	Float64 bool
}

// OpenOperator is the Operator of an Error that says the device cannot be used.
const OpenOperator = "pgm::open"

// Session describes where Run computes.
type Session struct {
	// GPU is empty on the CPU.
	GPU      string
	Libtorch string
}

// Run calls body with the goroutine locked to its thread, since libtorch keeps its modes for each thread.
func Run(options Options, body func(Session) error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return recovering(func() error {
		gpu := textOf(call(OpenOperator, options.Threads, options.CUDA, options.TF32, options.Float64))
		// Closing may fail too after an error on the GPU, and must not hide it.
		defer func() { _ = recovering(func() error { call("pgm::close"); return nil }) }()
		Scope(func() { err = body(Session{gpu, textOf(call("pgm::version"))}) })
		return err
	})
}

func recovering(body func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	return body()
}

// OnCPU reports whether the session computes on the CPU.
func OnCPU() bool { return call("pgm::on_cpu")[0] != 0 }

// Seed resets the random numbers of the CPU and of the device.
func Seed(seed uint64) { call("pgm::seed", int(seed)) }

// NoGrad runs body without recording for Gradients.
func NoGrad(body func()) {
	defer call("pgm::swap_grad_mode", call("pgm::swap_grad_mode", false)[0] != 0)
	body()
}

// Autocast runs body with matrix products and convolutions in BFloat16, or with that turned off.
func Autocast(on bool, body func()) {
	defer call("pgm::swap_autocast", call("pgm::swap_autocast", on)[0] != 0)
	body()
}

// Gradients differentiates a scalar by tensors that came from Track.
func Gradients(loss Tensor, of []Tensor) []Tensor { return tensorsOf(call("pgm::gradients", loss, of)) }

// Capture records the GPU work that body queues, without running it, and returns a function that runs it in one
// launch. Body must not wait for the GPU. A session keeps only its last capture.
func Capture(body func()) (replay func()) {
	call("pgm::begin_capture")
	Scope(body)
	call("pgm::end_capture")
	return func() { call("pgm::replay") }
}

// PeakGPUMemory is the most bytes that the session has held on its GPU.
func PeakGPUMemory() int64 { return call("pgm::peak_memory")[0] }

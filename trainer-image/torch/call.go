// Package torch is a small binding to libtorch. Every operation goes through one call into libtorch's dispatcher.
//
// Use it only inside Run. An operation that fails panics, and Run returns that as an error, so that a model's code
// reads like its formula. Tensors are freed when the Scope that made them ends.
package torch

/*
#cgo LDFLAGS: -L${SRCDIR}/../../bin/lib -lpgmtorch -Wl,-rpath,$ORIGIN/lib -Wl,-rpath,${SRCDIR}/../../bin/lib
#cgo LDFLAGS: -Wl,--allow-shlib-undefined
#include "csrc/binding.h"
*/
import "C"

import (
	"fmt"
	"math"
	"unsafe"
)

// Error is an exception from libtorch.
type Error struct{ Operator, Message string }

func (e *Error) Error() string { return fmt.Sprintf("libtorch, in %s: %s", e.Operator, e.Message) }

// Tensor refers to a tensor of the session. The zero value is none.
type Tensor struct{ id int64 }

// sessionDevice stands for the session's device in a call.
type sessionDevice struct{}

// call runs an operator, and returns its results as words, which are valid until the next call.
func call(operator string, arguments ...any) []int64 {
	words := make([]int64, 0, 32)
	for _, argument := range arguments {
		switch v := argument.(type) {
		case nil:
			words = append(words, C.PGM_NONE, 0)
		case sessionDevice:
			words = append(words, C.PGM_DEVICE, 0)
		case Tensor:
			words = append(words, C.PGM_TENSOR, v.id)
		case int:
			words = append(words, C.PGM_INT, int64(v))
		case DType:
			if v == Real {
				words = append(words, C.PGM_REAL, 0)
			} else {
				words = append(words, C.PGM_INT, int64(v))
			}
		case float64:
			words = append(words, C.PGM_FLOAT, int64(math.Float64bits(v)))
		case bool:
			words = append(words, C.PGM_BOOL, 0)
			if v {
				words[len(words)-1] = 1
			}
		case []int:
			words = append(words, C.PGM_INTS, int64(len(v)))
			for _, n := range v {
				words = append(words, int64(n))
			}
		case []Tensor:
			words = append(words, C.PGM_TENSORS, int64(len(v)))
			for _, t := range v {
				words = append(words, t.id)
			}
		default:
			panic(&Error{operator, fmt.Sprintf("an argument has type %T", v)})
		}
	}
	name := (*C.char)(unsafe.Pointer(unsafe.StringData(operator)))
	return checked(operator, C.pgm_call(name, C.size_t(len(operator)), (*C.int64_t)(unsafe.SliceData(words)), C.size_t(len(words))))
}

func checked(operator string, reply C.pgm_reply) []int64 {
	if reply.error != nil {
		panic(&Error{operator, C.GoString(reply.error)})
	}
	return unsafe.Slice((*int64)(reply.words), reply.count)
}

// op runs an operator, and returns its first result.
func op(operator string, arguments ...any) Tensor { return Tensor{call(operator, arguments...)[0]} }

func tensorsOf(words []int64) []Tensor {
	all := make([]Tensor, len(words))
	for i, id := range words {
		all[i] = Tensor{id}
	}
	return all
}

func textOf(words []int64) string {
	text := make([]byte, len(words))
	for i, b := range words {
		text[i] = byte(b)
	}
	return string(text)
}

// FromBytes copies bytes to a vector on the device. On a GPU the copy overlaps the work that is already queued.
func FromBytes(data []byte) Tensor {
	return Tensor{checked("upload", C.pgm_upload(unsafe.Pointer(unsafe.SliceData(data)), C.size_t(len(data))))[0]}
}

// FromFloats copies numbers to a Real tensor on the device.
func FromFloats(values []float64, shape ...int) Tensor {
	return FromBytes(bytesOf(values)).Reinterpret(Float64).To(Real).Reshape(shape...)
}

// Floats copies the elements out, in row-major order. On a GPU it waits for them.
func (t Tensor) Floats() []float32 {
	values := make([]float32, t.Len())
	t.download(bytesOf(values))
	return values
}

// FloatBytes is Floats in little-endian bytes.
func (t Tensor) FloatBytes() []byte { return bytesOf(t.Floats()) }

func (t Tensor) download(data []byte) {
	Scope(func() {
		checked("download", C.pgm_download(C.int64_t(t.To(Float32).id), unsafe.Pointer(unsafe.SliceData(data)), C.size_t(len(data))))
	})
}

func bytesOf[F float32 | float64](values []F) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), int(unsafe.Sizeof(F(0)))*len(values))
}

// Scope runs body, and frees the tensors that it made. Autograd keeps what it still needs.
func Scope(body func()) {
	defer C.pgm_release(C.pgm_mark(), nil, 0)
	body()
}

// Compute is a Scope whose result lives on in the enclosing one.
func Compute(body func() Tensor) Tensor {
	mark, result := C.pgm_mark(), body()
	C.pgm_release(mark, (*C.int64_t)(&result.id), 1)
	return result
}

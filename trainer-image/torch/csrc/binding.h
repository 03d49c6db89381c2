// The C interface to libtorch. All state is thread-local, as libtorch's own modes and streams are.
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Arguments travel as words: a tag, and then the value. A list's value is its length and its items.
enum { PGM_NONE, PGM_TENSOR, PGM_INT, PGM_FLOAT, PGM_BOOL, PGM_INTS, PGM_TENSORS, PGM_DEVICE, PGM_REAL };

// Either an exception's text, or the results as words. Both are valid until the thread's next call.
typedef struct {
  const char* error;
  const int64_t* words;
  size_t count;
} pgm_reply;

// Calls an operator, such as "aten::add.Tensor". Arguments left out at the end take their defaults.
pgm_reply pgm_call(const char* name, size_t name_length, const int64_t* arguments, size_t count);

// Copies bytes to a new tensor on the session's device.
pgm_reply pgm_upload(const void* bytes, size_t count);

// Copies a tensor's elements out, in row-major order.
pgm_reply pgm_download(int64_t tensor, void* bytes, size_t count);

// Tensors are numbered as they are made. pgm_release frees those from a mark on, except the ones to keep.
int64_t pgm_mark(void);
void pgm_release(int64_t mark, const int64_t* keep, size_t count);

#ifdef __cplusplus
}
#endif

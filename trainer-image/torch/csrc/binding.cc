// Passes calls from Go to libtorch's dispatcher, so that no operator needs code of its own here.
#include "binding.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "session.h"

namespace {

thread_local std::map<int64_t, at::Tensor> tensors;
thread_local int64_t next_id = 1;
thread_local std::vector<int64_t> reply_words;

const at::Tensor& tensor(int64_t id) {
  auto found = tensors.find(id);
  TORCH_CHECK(found != tensors.end(), "a tensor was used after its scope ended, or on another thread");
  return found->second;
}

c10::IValue decode(const int64_t*& word) {
  const int64_t tag = *word++, value = *word++;
  switch (tag) {
    case PGM_TENSOR:
      return value == 0 ? c10::IValue() : tensor(value);
    case PGM_INT:
      return value;
    case PGM_FLOAT: {
      double real;
      std::memcpy(&real, &value, sizeof real);
      return real;
    }
    case PGM_BOOL:
      return value != 0;
    case PGM_INTS:
      word += value;
      return c10::IntArrayRef(word - value, word);
    case PGM_TENSORS: {
      c10::List<at::Tensor> list;
      for (int64_t i = 0; i < value; i++) list.push_back(tensor(*word++));
      return list;
    }
    case PGM_DEVICE:
      return pgm::device;
    case PGM_REAL:
      return pgm::real;
    default:
      return {};
  }
}

void encode(const c10::IValue& value) {
  if (value.isTensor()) {
    tensors.emplace_hint(tensors.end(), next_id, value.toTensor());
    reply_words.push_back(next_id++);
  } else if (value.isList()) {
    for (const auto& item : value.toListRef()) encode(item);
  } else if (value.isString()) {
    for (unsigned char byte : value.toStringRef()) reply_words.push_back(byte);
  } else {
    reply_words.push_back(value.isBool() ? value.toBool() : value.toInt());
  }
}

const c10::OperatorHandle& find_operator(std::string_view name) {
  thread_local std::map<std::string, c10::OperatorHandle, std::less<>> known;
  auto found = known.find(name);
  if (found == known.end()) {
    const size_t dot = name.find('.');
    const std::string base(name.substr(0, dot)), overload(dot == name.npos ? "" : name.substr(dot + 1));
    found = known.emplace(name, c10::Dispatcher::singleton().findSchemaOrThrow(base.c_str(), overload.c_str())).first;
  }
  return found->second;
}

template <typename Body>
pgm_reply guarded(Body body) noexcept {
  thread_local std::string error;
  try {
    reply_words.clear();
    body();
    return {nullptr, reply_words.data(), reply_words.size()};
  } catch (const c10::Error& e) {
    error = e.what_without_backtrace();
  } catch (const std::exception& e) {
    error = e.what();
  } catch (...) {
    error = "unknown exception";
  }
  return {error.c_str(), nullptr, 0};
}

}  // namespace

pgm_reply pgm_call(const char* name, size_t name_length, const int64_t* arguments, size_t count) {
  return guarded([&] {
    const auto& op = find_operator({name, name_length});
    c10::Stack stack;
    for (const int64_t* word = arguments; word < arguments + count;) stack.push_back(decode(word));
    const auto& expected = op.schema().arguments();
    TORCH_CHECK(stack.size() <= expected.size(), "too many arguments for ", op.schema());
    for (size_t i = stack.size(); i < expected.size(); i++) {
      TORCH_CHECK(expected[i].default_value(), "too few arguments for ", op.schema());
      stack.push_back(*expected[i].default_value());
    }
    op.callBoxed(stack);
    for (const auto& result : stack) encode(result);
  });
}

pgm_reply pgm_upload(const void* bytes, size_t count) {
  return guarded([&] {
    const auto borrowed = at::from_blob(const_cast<void*>(bytes), {static_cast<int64_t>(count)}, at::kByte);
    encode(pgm::device.is_cuda() ? pgm::cuda::upload(borrowed) : borrowed.clone());
  });
}

pgm_reply pgm_download(int64_t id, void* bytes, size_t count) {
  return guarded([&] {
    const auto host = tensor(id).detach().cpu().contiguous();
    TORCH_CHECK(host.nbytes() == count, "the tensor has ", host.nbytes(), " bytes, not ", count);
    std::memcpy(bytes, host.const_data_ptr(), count);
  });
}

int64_t pgm_mark() { return next_id; }

void pgm_release(int64_t mark, const int64_t* keep, size_t count) {
  for (auto it = tensors.lower_bound(mark); it != tensors.end();) {
    it = std::find(keep, keep + count, it->first) == keep + count ? tensors.erase(it) : std::next(it);
  }
}

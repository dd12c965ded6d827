#pragma once

#include <dlfcn.h>

#include <initializer_list>

#include "isp/base/error.h"

namespace ispd::compute {

/// A library loaded at run time. It stays loaded, because NVIDIA's leave threads and exit handlers behind.
class SharedLibrary {
public:
  /// Takes the first of `names` that loads, or throws Error with `missing`.
  SharedLibrary(std::initializer_list<const char*> names, const char* missing) {
    for (const char* name : names) {
      handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
      if (handle_)
        return;
    }
    throw Error("{}", missing);
  }
  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;
  ~SharedLibrary() { dlclose(handle_); }

  void* symbol(const char* name) const {
    if (void* address = dlsym(handle_, name))
      return address;
    throw Error("CUDA: the library lacks {}; CUDA 11.4 or later is needed", name);
  }

private:
  void* handle_ = nullptr;
};

/// A C function of a SharedLibrary.
template <typename Result, typename... Args>
class Function {
public:
  Function(const SharedLibrary& library, const char* name)
      : address_(reinterpret_cast<Result (*)(Args...)>(library.symbol(name))) {}

  Result operator()(Args... args) const { return address_(args...); }

private:
  Result (*address_)(Args...);
};

}  // namespace ispd::compute

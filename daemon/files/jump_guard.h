#pragma once

#include <csetjmp>
#include <exception>

namespace ispd {

/// Carries exceptions out of the callbacks of libpng and libjpeg, whose own frames may not be unwound.
class JumpGuard {
public:
  /// Calls into the library. `calls` must own nothing with a destructor, as a failure jumps over it.
  template <typename Calls>
  void run(Calls calls) {
    if (setjmp(jump_) != 0)
      std::rethrow_exception(failure_);
    calls();
  }

  /// The body of a callback. What it throws comes out of run().
  template <typename Body>
  void callback(Body body) {
    try {
      body();
      return;
    } catch (...) {
      failure_ = std::current_exception();
    }
    std::longjmp(jump_, 1);
  }

private:
  std::jmp_buf jump_{};
  std::exception_ptr failure_;
};

}  // namespace ispd

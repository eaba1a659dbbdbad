// An object for each thread, made at its first use and destroyed when the thread ends.
//
// exit() destroys thread_local objects before it runs the program's static destructors and handlers, which may still
// launch kernels. It leaves these alone.
#pragma once

#include <pthread.h>

#include <system_error>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace ascsim {

// Meant to be a function's static variable.
template <typename Object>
class PerThread {
 public:
  PerThread() {
    const int error = pthread_key_create(&key_, [](void* object) { delete static_cast<Object*>(object); });
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot make a key for threads' storage");
  }

  Object& get() const {
    if (void* const known = pthread_getspecific(key_)) return *static_cast<Object*>(known);
    auto* const object = new Object;
    pthread_setspecific(key_, object);
#ifdef __SANITIZE_ADDRESS__
    __lsan_ignore_object(object);  // A forked child inherits it without its thread.
#endif
    return *object;
  }

 private:
  pthread_key_t key_{};
};

}  // namespace ascsim

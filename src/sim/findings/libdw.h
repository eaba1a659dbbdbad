// LIBDW(function): a function of libdw, which is loaded on first use. Null if the library is missing.
#pragma once

#include <dlfcn.h>

namespace ascsim::findings {

// Loading libdw and its four dependencies would take longer than many whole runs, so it waits for its first use.
inline void* libdw() {
  static void* const library = [] {
    // An installation has its own copies, and libdw would not look there for libelf.
    dlopen("libelf.so.1", RTLD_LAZY | RTLD_LOCAL);
    return dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
  }();
  return library;
}

}  // namespace ascsim::findings

#define LIBDW(function)                                                                                               \
  ([] {                                                                                                               \
    static const auto address = reinterpret_cast<decltype(&function)>(dlsym(::ascsim::findings::libdw(), #function)); \
    return address;                                                                                                   \
  }())

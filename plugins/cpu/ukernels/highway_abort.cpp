// Highway's assertions, which debug and sanitizer builds keep, call this. Its library is not
// linked.
#include <hwy/base.h>

#include <cstdio>
#include <cstdlib>

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the declaration is Highway's.
__attribute__((weak)) void hwy::Abort(const char* file, int line, const char* format, ...) {
  std::fprintf(stderr, "%s:%d: %s\n", file, line, format);
  std::abort();
}

// The bounds-checked string functions that the toolkit's host code uses. On failure they empty the destination.
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef int errno_t;

#ifndef EOK
#define EOK 0
#endif
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define ASCSIM_SECUREC_INVALID 22
#define ASCSIM_SECUREC_RANGE 34

static inline errno_t memset_s(void* dest, size_t room, int value, size_t count) {
  if (!dest) return ASCSIM_SECUREC_INVALID;
  if (room == 0 || room > SECUREC_MEM_MAX_LEN) return ASCSIM_SECUREC_RANGE;
  memset(dest, value, count < room ? count : room);
  return count <= room ? EOK : ASCSIM_SECUREC_RANGE;
}

static inline errno_t memmove_s(void* dest, size_t room, const void* source, size_t count) {
  if (!dest) return ASCSIM_SECUREC_INVALID;
  if (room == 0 || room > SECUREC_MEM_MAX_LEN) return ASCSIM_SECUREC_RANGE;
  if (!source || count > room) {
    memset(dest, 0, room);
    return !source ? ASCSIM_SECUREC_INVALID : ASCSIM_SECUREC_RANGE;
  }
  memmove(dest, source, count);
  return EOK;
}

static inline errno_t memcpy_s(void* dest, size_t room, const void* source, size_t count) {
  return memmove_s(dest, room, source, count);
}

static inline errno_t strncpy_s(char* dest, size_t room, const char* source, size_t count) {
  size_t length = 0;
  while (source && length < count && source[length] != 0) ++length;
  const errno_t status = memmove_s(dest, room, source, length < room ? length : room + 1);
  if (status == EOK) dest[length] = 0;
  return status;
}

static inline errno_t strcpy_s(char* dest, size_t room, const char* source) {
  return strncpy_s(dest, room, source, room);
}

// These return the length, or -1 if the text was cut.
static inline int vsnprintf_s(char* dest, size_t room, size_t count, const char* format, va_list values) {
  const size_t usable = count < room ? count + 1 : room;
  const int length = vsnprintf(dest, usable, format, values);
  return length >= 0 && (size_t)length < usable ? length : -1;
}

static inline int snprintf_s(char* dest, size_t room, size_t count, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(dest, room, count, format, values);
  va_end(values);
  return length;
}

#define sprintf_s(dest, room, ...) snprintf_s(dest, room, room, __VA_ARGS__)

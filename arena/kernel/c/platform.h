// The kernel uses no C library, so one build for each processor runs on every version of a system.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Marks a function that Python calls. Everything else stays inside the library.
#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

// The compiler also calls these by itself, to copy or clear a large value.
void *memcpy(void *restrict to, const void *restrict from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);

#if !__STDC_HOSTED__
// A freestanding compiler no longer turns a small copy into a few instructions unless it is asked.
#define memcpy __builtin_memcpy
#define memmove __builtin_memmove
#define memset __builtin_memset
#endif

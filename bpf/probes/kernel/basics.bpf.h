// Small tools for arithmetic and for the verifier.
#pragma once

// Marks a BPF function that is neither static nor inlined. The verifier checks such a function only
// once, instead of on every path that calls it. In return, the function must check each of its
// pointer arguments for null.
#define VERIFIED_ONCE __noinline

#define US 1000ULL
#define MS (1000 * US)

static __always_inline __u64 mix(__u64 hash, __u64 value) {
  return (hash ^ value ^ (hash >> 29)) * 0x9e3779b97f4a7c15ULL;
}

static __always_inline __u64 earlier(__u64 a, __u64 b) {
  return a < b ? a : b;
}
static __always_inline __u64 later(__u64 a, __u64 b) {
  return a > b ? a : b;
}

// a - b, or 0 where that would be negative.
static __always_inline __u64 excess(__u64 a, __u64 b) {
  return a > b ? a - b : 0;
}

// Gives `index` if it is below `size`, and otherwise 0. The barrier stops the compiler from
// removing the range check as needless, because the verifier must see that check.
static __always_inline __u64 bounded(__u64 index, __u64 size) {
  barrier_var(index);
  return index < size ? index : 0;
}

/* Philox 4x32 with ten rounds, the counter-based generator of Salmon et al. (SC 2011). */
#ifndef TFCOMPAT_PHILOX_H
#define TFCOMPAT_PHILOX_H

#include "base.h"

/* Writes four words for each of `count` counters, from the 128-bit one (`low`, `high`) up. */
void philox(uint64_t low, uint64_t high, uint64_t key, size_t count, uint32_t *out);

#endif

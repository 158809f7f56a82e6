/* CRC-32C (Castagnoli), by the CPU's own instruction where it has one. */
#ifndef TFCOMPAT_CRC32C_H
#define TFCOMPAT_CRC32C_H

#include "wire.h"

/* Fills the tables and asks the CPU. Call it once, before the first checksum. */
void crc32c_init(void);

/* Continues from `crc`, the result for the bytes before, or 0. */
uint32_t crc32c(uint32_t crc, const uint8_t *data, size_t size);

/* Sums each of several strings. Short ones take far less time so than one after another. */
void crc32c_each(const Reader *strings, size_t count, uint32_t *sums);

#endif

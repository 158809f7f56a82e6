/* CRC-32C (Castagnoli), by the CPU's own instruction where it has one. */
#ifndef TFCOMPAT_CRC32C_H
#define TFCOMPAT_CRC32C_H

#include "base.h"

/* Fills the tables and asks the CPU. Call it once, before the first checksum. */
void crc32c_init(void);

/* Continues from `crc`, the result for the bytes before, or 0. */
uint32_t crc32c(uint32_t crc, const uint8_t *data, size_t size);

#endif

/* The 64-bit hashes behind TensorFlow's buckets and fingerprints. */
#ifndef TFCOMPAT_HASHES_H
#define TFCOMPAT_HASHES_H

#include "base.h"

/* FarmHash's Fingerprint64, by Geoff Pike. It takes no key. */
uint64_t farm_hash(const uint8_t *data, size_t size, const uint64_t key[2]);

/* SipHash-2-4, by Aumasson and Bernstein. */
uint64_t sip_hash(const uint8_t *data, size_t size, const uint64_t key[2]);

/* MurmurHash64A, by Austin Appleby. Its seed is key[0]. */
uint64_t murmur_hash(const uint8_t *data, size_t size, const uint64_t key[2]);

#endif

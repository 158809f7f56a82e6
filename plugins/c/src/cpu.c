/* Finds the instruction sets that this CPU runs, and remembers which is in use. */
#include "kernels.h"

#ifdef ARCH_X86_64
#ifndef _MSC_VER
#include <cpuid.h>
#endif

typedef struct {
    unsigned eax, ebx, ecx, edx;
} Registers;

static Registers cpuid(unsigned leaf) {
#ifdef _MSC_VER
    int out[4];
    __cpuidex(out, (int)leaf, 0);
    return (Registers){out[0], out[1], out[2], out[3]};
#else
    Registers out;
    __cpuid_count(leaf, 0, out.eax, out.ebx, out.ecx, out.edx);
    return out;
#endif
}

/* The registers that the operating system saves when it switches threads. */
static unsigned saved_registers(void) {
#ifdef _MSC_VER
    return (unsigned)_xgetbv(0);
#else
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#endif
}

static bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

static bool has_ssse3(void) { return has_all(cpuid(1).ecx, 1 << 9); }

static bool has_avx2(void) {
    enum { POPCNT = 1 << 23, OSXSAVE = 1 << 27, AVX = 1 << 28 };
    enum { XMM_AND_YMM = 6, BMI1 = 1 << 3, AVX2 = 1 << 5 };
    return cpuid(0).eax >= 7 && has_all(cpuid(1).ecx, POPCNT | OSXSAVE | AVX) &&
           has_all(saved_registers(), XMM_AND_YMM) && has_all(cpuid(7).ebx, BMI1 | AVX2);
}

bool cpu_has_crc32c(void) { return has_all(cpuid(1).ecx, 1 << 20); /* SSE4.2 */ }
#elif defined(__ARM_FEATURE_CRC32) || defined(_M_ARM64)
bool cpu_has_crc32c(void) { return true; }
#elif defined(ARCH_ARM64) && defined(__linux__)
#include <sys/auxv.h>
bool cpu_has_crc32c(void) { return getauxval(AT_HWCAP) & 1 << 7; /* HWCAP_CRC32 */ }
#else
bool cpu_has_crc32c(void) { return false; }
#endif

/* Each level needs those before it. */
static const struct {
    const Kernels *table;
    bool (*is_supported)(void); /* NULL if every CPU of the architecture has it. */
} levels[] = {
    {&portable_kernels, NULL},
#if defined(ARCH_X86_64)
    {&ssse3_kernels, has_ssse3},
    {&avx2_kernels, has_avx2},
#elif defined(ARCH_ARM64)
    {&neon_kernels, NULL},
#endif
};

const Kernels *available_kernels(size_t index) {
    if (index >= COUNT_OF(levels)) return NULL;
    return !levels[index].is_supported || levels[index].is_supported() ? levels[index].table : NULL;
}

/* All tables give the same results, so a call may see either side of a change. */
static const Kernels *volatile current = &portable_kernels;

const Kernels *kernels(void) { return current; }
void use_kernels(const Kernels *table) { current = table; }

// SPDX-License-Identifier: GPL-2.0
/*
 * Time the driver's AVX2 checksum on this x86-64 machine, beside the method of the kernel's
 * csum_partial(). The vector registers are saved and restored around each packet, which the
 * kernel does at most once for each return to a program.
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../queue/sum_avx2.h"

#define MEMORY	(1L << 30)
#define TRIES	5

static uint64_t add_40_bytes(uint64_t sum, const uint64_t *at)
{
	asm("addq %1, %0; adcq %2, %0; adcq %3, %0; adcq %4, %0; adcq %5, %0; adcq $0, %0"
	    : "+r" (sum) : "m" (at[0]), "m" (at[1]), "m" (at[2]), "m" (at[3]), "m" (at[4]) : "cc");
	return sum;
}

static uint64_t scalar(const void *data, long len)
{
	uint64_t even = 0, odd = 0;

	for (; len >= 80; len -= 80, data += 80) {
		even = add_40_bytes(even, data);
		odd = add_40_bytes(odd, data + 40);
	}
	return even + odd;
}

static uint64_t vector(const void *data, long len)
{
	static __attribute((aligned(64))) char state[4096];
	uint64_t sum;

	/* The mask names every register up to those of AVX-512. */
	asm volatile("xsave %0" : "+m" (state) : "a" (0xff), "d" (0));
	sum = ipoib_sum_avx2(data, len);
	asm volatile("xrstor %0" : : "m" (state), "a" (0xff), "d" (0));
	return sum;
}

/* Return the nanoseconds for a packet, at best, if the packets lie all over @spread bytes. */
static double measure(uint64_t (*sum)(const void *, long), const char *memory, long len,
		      long spread)
{
	long packets = MEMORY / 2 / len;
	struct timespec start, end;
	double best = 0, took;

	for (int try = 0; try < TRIES; try++) {
		clock_gettime(CLOCK_MONOTONIC, &start);
		for (long i = 0; i < packets; i++)
			asm volatile("" : : "r" (sum(memory + i * 7919 % (spread / len) * len, len))
				     : "memory");
		clock_gettime(CLOCK_MONOTONIC, &end);
		took = (end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec;
		if (!try || took < best)
			best = took;
	}
	return best / packets;
}

int main(void)
{
	char *memory = aligned_alloc(4096, MEMORY);

	if (!memory || !__builtin_cpu_supports("avx2"))
		errx(1, "this needs AVX2 and 1 GiB of memory");
	memset(memory, 0x5a, MEMORY);
	puts("   KiB  ns in cache: scalar    AVX2  from memory: scalar    AVX2");
	for (long len = 4096; len <= 65536; len *= 2)
		printf("%6ld %20.0f %7.0f %20.0f %7.0f\n", len >> 10,
		       measure(scalar, memory, len, len), measure(vector, memory, len, len),
		       measure(scalar, memory, len, MEMORY), measure(vector, memory, len, MEMORY));
	return 0;
}

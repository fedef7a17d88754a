/* SPDX-License-Identifier: GPL-2.0 */
/* The vector loop of sum.c. It needs no header, so that a program can time it too. */
#ifndef IPOIB_SUM_AVX2_H
#define IPOIB_SUM_AVX2_H

#define IPOIB_AVX2_STEP		512
/* The words of this many bytes add up to less than 2^32. */
#define IPOIB_AVX2_MAX_LEN	131072

/*
 * Returns the sum of the 16-bit words in @len bytes, which is a multiple of the step and not 0.
 * vpmaddwd adds signed words in pairs, so each word has 0x8000 taken off and added back later.
 * The compiler keeps nothing in vector registers in kernel code.
 */
static __always_inline unsigned int ipoib_sum_avx2(const void *data, unsigned long len)
{
	const void *end = data + len;
	unsigned int sum;

	asm volatile("vpcmpeqw %%ymm0, %%ymm0, %%ymm0\n"
		     "vpsllw $15, %%ymm0, %%ymm4\n"
		     "vpsrlw $15, %%ymm0, %%ymm5\n"
		     "vpxor %%ymm0, %%ymm0, %%ymm0\n"
		     "vpxor %%ymm1, %%ymm1, %%ymm1\n"
		     "1:\n"
		     ".irp at, 0, 64, 128, 192, 256, 320, 384, 448\n"
		     "vpxor \\at(%[data]), %%ymm4, %%ymm2\n"
		     "vpxor \\at+32(%[data]), %%ymm4, %%ymm3\n"
		     "vpmaddwd %%ymm5, %%ymm2, %%ymm2\n"
		     "vpmaddwd %%ymm5, %%ymm3, %%ymm3\n"
		     "vpaddd %%ymm2, %%ymm0, %%ymm0\n"
		     "vpaddd %%ymm3, %%ymm1, %%ymm1\n"
		     ".endr\n"
		     "add %[step], %[data]\n"
		     "cmp %[end], %[data]\n"
		     "jne 1b\n"
		     "vpaddd %%ymm1, %%ymm0, %%ymm0\n"
		     "vextracti128 $1, %%ymm0, %%xmm1\n"
		     "vpaddd %%xmm1, %%xmm0, %%xmm0\n"
		     "vphaddd %%xmm0, %%xmm0, %%xmm0\n"
		     "vphaddd %%xmm0, %%xmm0, %%xmm0\n"
		     "vmovd %%xmm0, %[sum]\n"
		     : [sum] "=r" (sum), [data] "+r" (data)
		     : [end] "r" (end), [step] "i" (IPOIB_AVX2_STEP)
		     : "cc", "memory");
	return sum + len / 2 * 0x8000;
}

#endif

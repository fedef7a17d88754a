/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Markers: no-op instructions that the benchmark's QEMU plugin recognises.
 * The kernel, the guest's programs and the plugin all include this file.
 */
#ifndef SIMFAB_MARKER_H
#define SIMFAB_MARKER_H

#define MARKER_ENTER	0x53464d01	/* the simulator's own work begins */
#define MARKER_LEAVE	0x53464d02	/* and ends */
#define MARKER_START	0x53464d03	/* a measurement begins */
#define MARKER_STOP	0x53464d04	/* and ends */

/* "nopl marker(%rax)": these bytes, then the marker. */
#define MARKER_OPCODE	"\x0f\x1f\x80"

#ifdef __x86_64__
#define emit_marker(marker) \
	({ asm volatile(".byte 0x0f, 0x1f, 0x80; .long %c0" : : "i" (marker) : "memory"); })
#else
#define emit_marker(marker) ((void)(marker))
#endif

#endif

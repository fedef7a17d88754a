/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_HWADDR_H
#define IPOIBCTL_HWADDR_H

#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

#include "lib/memory.h"
#include "lib/text.h"

/* This is the link address of RFC 4391 section 9.1.1. */
struct hwaddr {
	uint8_t flags;
	uint8_t qpn[3];
	uint8_t gid[16];
};

static inline const char *hwaddr_qpn(const struct hwaddr *address)
{
	return format("0x%02x%02x%02x", address->qpn[0], address->qpn[1], address->qpn[2]);
}

static inline const char *hwaddr_gid(const struct hwaddr *address)
{
	return ip_text(AF_INET6, address->gid);
}

/* The flags say what a host can do, and not which one it is. */
static inline bool hwaddr_equal(const struct hwaddr *a, const struct hwaddr *b)
{
	return !memcmp(a->qpn, b->qpn, sizeof(a->qpn)) && !memcmp(a->gid, b->gid, sizeof(a->gid));
}

static inline bool hwaddr_is_multicast(const struct hwaddr *address)
{
	return address->gid[0] == 0xff;
}

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_ADDRESS_H
#define IPOIBCTL_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>

/**
 * struct address - an IP address, a prefix or a GID
 * @family: AF_INET or AF_INET6, or 0 for none
 * @bytes: the address in network order
 * @length: how many of its bits count
 * @zone: the interface that followed a "%", or NULL
 */
struct address {
	int family;
	uint8_t bytes[16];
	unsigned int length;
	const char *zone;
};

unsigned int address_size(const struct address *address);
bool parse_address(const char *text, struct address *address);
const char *address_text(const struct address *address);
bool is_link_local(const char *text);
bool address_covers(const struct address *prefix, const char *text);

#endif

// SPDX-License-Identifier: GPL-2.0
/* Reads and compares IP addresses. */
#include "lib/address.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "lib/memory.h"
#include "lib/text.h"

unsigned int address_size(const struct address *address)
{
	return address->family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

/* Takes "10.0.0.2", "10.0.0.0/24", "[fd00::2]" and "fe80::2%ib0". @text may be NULL. */
bool parse_address(const char *text, struct address *address)
{
	char *copy = format("%s", text ?: ""), *length, *zone, *end = "";
	struct address parsed = {};
	unsigned long bits;

	if (*copy == '[' && ends_with(copy++, "]"))
		*strrchr(copy, ']') = '\0';
	length = copy;
	zone = strsep(&length, "/");
	copy = strsep(&zone, "%");
	parsed.family = strchr(copy, ':') ? AF_INET6 : AF_INET;
	parsed.zone = zone;
	bits = length ? strtoul(length, &end, 10) : 8 * address_size(&parsed);
	if (inet_pton(parsed.family, copy, parsed.bytes) != 1 || *end || end == length ||
	    bits > 8 * address_size(&parsed))
		return false;
	parsed.length = bits;
	*address = parsed;
	return true;
}

const char *address_text(const struct address *address)
{
	return ip_text(address->family, address->bytes);
}

bool is_link_local(const char *text)
{
	return starts_with(text, "fe80:");
}

bool address_covers(const struct address *prefix, const char *text)
{
	unsigned int whole = prefix->length / 8, rest = prefix->length % 8;
	struct address address;

	return parse_address(text, &address) && address.family == prefix->family &&
	       !memcmp(address.bytes, prefix->bytes, whole) &&
	       (!rest || !((address.bytes[whole] ^ prefix->bytes[whole]) >> (8 - rest)));
}

// SPDX-License-Identifier: GPL-2.0
#include <net/ip.h>
#include <net/ipv6.h>

static inline void probe(struct ip_frag_state *v4, struct ip6_frag_state *v6)
{
	ip_frag_init(NULL, 0, 0, 0, false, v4);
	ip6_frag_next(NULL, v6);
}

// SPDX-License-Identifier: GPL-2.0
#include <net/sock.h>

static inline bool probe(const struct sock *sk)
{
	return sk_is_tcp(sk);
}

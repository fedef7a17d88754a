// SPDX-License-Identifier: GPL-2.0
#include <net/rtnetlink.h>

static inline struct net *probe(struct rtnl_newlink_params *params)
{
	return params->link_net;
}

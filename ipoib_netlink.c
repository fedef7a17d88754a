// SPDX-License-Identifier: GPL-2.0
/* "ip link ... type ipoib". */
#include "iface.h"
#include "netlink.h"

static const struct nla_policy ipoib_policy[IFLA_IPOIB_MAX + 1] = {
	[IFLA_IPOIB_PKEY]	= { .type = NLA_U16 },
	[IFLA_IPOIB_MODE]	= { .type = NLA_U16 },
	[IFLA_IPOIB_UMCAST]	= { .type = NLA_U16 },
};

static int ipoib_validate(struct nlattr *tb[], struct nlattr *data[],
			  struct netlink_ext_ack *extack)
{
	if (!data)
		return 0;
	if (data[IFLA_IPOIB_MODE] && nla_get_u16(data[IFLA_IPOIB_MODE]) > IPOIB_MODE_CONNECTED) {
		NL_SET_ERR_MSG_ATTR(extack, data[IFLA_IPOIB_MODE],
				    "Mode must be datagram or connected");
		return -EINVAL;
	}
	if (data[IFLA_IPOIB_UMCAST] && nla_get_u16(data[IFLA_IPOIB_UMCAST])) {
		NL_SET_ERR_MSG_ATTR(extack, data[IFLA_IPOIB_UMCAST], "umcast is not supported");
		return -EOPNOTSUPP;
	}
	return 0;
}

/* A P_Key is ignored, because tools send back what they were shown. */
static int ipoib_changelink(struct net_device *netdev, struct nlattr *tb[], struct nlattr *data[],
			    struct netlink_ext_ack *extack)
{
	if (!data || !data[IFLA_IPOIB_MODE])
		return 0;
	return ipoib_link_set_mode(ipoib_iface(netdev), nla_get_u16(data[IFLA_IPOIB_MODE]), extack);
}

static size_t ipoib_get_size(const struct net_device *netdev)
{
	return IFLA_IPOIB_MAX * nla_total_size(sizeof(u16));
}

static int ipoib_fill_info(struct sk_buff *skb, const struct net_device *netdev)
{
	const struct ipoib_iface *iface = ipoib_iface(netdev);

	if (nla_put_u16(skb, IFLA_IPOIB_PKEY, READ_ONCE(iface->link.pkey)) ||
	    nla_put_u16(skb, IFLA_IPOIB_MODE, READ_ONCE(iface->mode)) ||
	    nla_put_u16(skb, IFLA_IPOIB_UMCAST, 0))
		return -EMSGSIZE;
	return 0;
}

struct rtnl_link_ops ipoib_link_ops __read_mostly = {
	.kind		= IPOIB_KIND,
	/* A port's interface outlives the namespace that it was moved to. */
	.netns_refund	= true,
	.maxtype	= IFLA_IPOIB_MAX,
	.policy		= ipoib_policy,
	.validate	= ipoib_validate,
	.changelink	= ipoib_changelink,
	.get_size	= ipoib_get_size,
	.fill_info	= ipoib_fill_info,
};

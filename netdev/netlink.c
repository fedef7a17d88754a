// SPDX-License-Identifier: GPL-2.0
/* The rtnetlink link type, for "ip link ... type ipoib". */
#include <linux/nsproxy.h>

#include "netlink.h"
#include "backend.h"
#include "child.h"
#include "config.h"
#include "mode.h"
#include "netdev.h"
#include "params.h"
#include "priv.h"
#include "stats.h"

static const struct nla_policy ipoib_policy[IFLA_IPOIB_MAX + 1] = {
	[IFLA_IPOIB_PKEY]	= { .type = NLA_U16 },
	[IFLA_IPOIB_MODE]	= { .type = NLA_U16 },
	[IFLA_IPOIB_UMCAST]	= { .type = NLA_U16 },
};

static int ipoib_validate(struct nlattr *tb[], struct nlattr *data[],
			  struct netlink_ext_ack *extack)
{
	if (tb[IFLA_ADDRESS] && nla_len(tb[IFLA_ADDRESS]) != INFINIBAND_ALEN) {
		NL_SET_ERR_MSG_ATTR(extack, tb[IFLA_ADDRESS], "The address must have 20 bytes");
		return -EINVAL;
	}
	if (tb[IFLA_BROADCAST] && (nla_len(tb[IFLA_BROADCAST]) != INFINIBAND_ALEN ||
				   !ipoib_addr_is_multicast(nla_data(tb[IFLA_BROADCAST])))) {
		NL_SET_ERR_MSG_ATTR(extack, tb[IFLA_BROADCAST],
				    "The broadcast address must be a multicast group of 20 bytes");
		return -EINVAL;
	}
	if (!data)
		return 0;
	if (data[IFLA_IPOIB_MODE] && nla_get_u16(data[IFLA_IPOIB_MODE]) > IPOIB_MODE_CONNECTED) {
		NL_SET_ERR_MSG_ATTR(extack, data[IFLA_IPOIB_MODE],
				    "Mode must be datagram or connected");
		return -EINVAL;
	}
	return 0;
}

static u16 ipoib_attr(struct nlattr *data[], int type, u16 otherwise)
{
	return data && data[type] ? nla_get_u16(data[type]) : otherwise;
}

static struct ipoib_iface *ipoib_find_parent(struct net *net, struct nlattr *link,
					     struct netlink_ext_ack *extack)
{
	struct net_device *netdev;

	if (!link) {
		NL_SET_ERR_MSG(extack, "A child needs a parent link");
		return ERR_PTR(-EINVAL);
	}
	netdev = __dev_get_by_index(net, nla_get_u32(link));
	if (!netdev || !ipoib_netdev_is_ours(netdev)) {
		NL_SET_ERR_MSG_ATTR(extack, link, "The parent is not an interface of this driver");
		return ERR_PTR(-ENODEV);
	}
	if (ipoib_parent(ipoib_iface(netdev))) {
		NL_SET_ERR_MSG_ATTR(extack, link, "The parent is itself a child");
		return ERR_PTR(-EINVAL);
	}
	return ipoib_iface(netdev);
}

/*
 * Returns the port whose provider a new child will use, or NULL. The core does not tell which
 * namespace the request is for, so this is a guess, which ipoib_backend_create() checks.
 */
static const struct ipoib_port *ipoib_guess_provider(struct nlattr *tb[])
{
	struct nlattr *data = nla_find_nested(tb[IFLA_LINKINFO], IFLA_INFO_DATA);
	struct nlattr *pkey = data ? nla_find_nested(data, IFLA_IPOIB_PKEY) : NULL;
	struct ipoib_iface *parent;

	if (!pkey || tb[IFLA_NET_NS_PID] || tb[IFLA_NET_NS_FD] || tb[IFLA_LINK_NETNSID])
		return NULL;
	parent = ipoib_find_parent(current->nsproxy->net_ns, tb[IFLA_LINK], NULL);
	if (IS_ERR(parent) || !ipoib_backend_suits_child(parent, nla_get_u16(pkey)))
		return NULL;
	return parent->port;
}

/* The parent is not known for sure yet, so there is room for any HCA's channels. */
static struct net_device *ipoib_alloc(struct nlattr *tb[], const char *name,
				      unsigned char assign_type, unsigned int tx_queues,
				      unsigned int rx_queues)
{
	return ipoib_netdev_alloc(name, assign_type, IPOIB_CHANNELS, ipoib_guess_provider(tb));
}

static int ipoib_newlink(struct net_device *netdev, struct rtnl_newlink_params *params,
			 struct netlink_ext_ack *extack)
{
	struct nlattr **tb = params->tb, **data = params->data;
	struct net *net = rtnl_newlink_link_net(params);
	struct ipoib_iface *parent = ipoib_find_parent(net, tb[IFLA_LINK], extack);
	struct ipoib_iface *iface = ipoib_iface(netdev);
	__be64 guid;
	int err;

	if (IS_ERR(parent))
		return PTR_ERR(parent);
	err = ipoib_child_prepare(netdev, parent,
				  ipoib_attr(data, IFLA_IPOIB_PKEY, READ_ONCE(parent->link.pkey)),
				  extack) ?:
	      ipoib_mode_preset(iface, ipoib_attr(data, IFLA_IPOIB_MODE, iface->config.mode),
				tb[IFLA_MTU] ? nla_get_u32(tb[IFLA_MTU]) : 0, extack);
	if (err)
		return err;

	ipoib_config_preset_umcast(iface,
				   ipoib_attr(data, IFLA_IPOIB_UMCAST, iface->config.umcast));
	/* The GUID is only a wish, because systemd-networkd invents one that no port has. */
	if (tb[IFLA_ADDRESS]) {
		memcpy(&guid, netdev->dev_addr + INFINIBAND_ALEN - sizeof(guid), sizeof(guid));
		ipoib_link_preset_guid(iface, guid, false);
	}
	return register_netdevice(netdev);
}

/* The core gives this operation no way to refuse. */
static void ipoib_dellink(struct net_device *netdev, struct list_head *list_kill)
{
	if (ipoib_parent(ipoib_iface(netdev)))
		ipoib_netdev_unregister_queue(netdev, list_kill);
	else
		netdev_warn(netdev, "a port's own interface cannot be deleted\n");
}

static struct net *ipoib_get_link_net(const struct net_device *netdev)
{
	const struct ipoib_iface *parent = ipoib_parent(ipoib_iface(netdev));

	return dev_net(parent ? parent->netdev : netdev);
}

/* Tools send back the P_Key that they were shown, and stock accepts any, so none is refused. */
static int ipoib_changelink(struct net_device *netdev, struct nlattr *tb[], struct nlattr *data[],
			    struct netlink_ext_ack *extack)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);
	u16 pkey = READ_ONCE(iface->link.pkey);
	int err;

	if ((ipoib_attr(data, IFLA_IPOIB_PKEY, pkey) | IPOIB_PKEY_FULL) != pkey)
		NL_SET_ERR_MSG(extack, "An interface keeps its P_Key; make a new child instead");
	err = ipoib_mode_set(iface, ipoib_attr(data, IFLA_IPOIB_MODE, iface->config.mode), extack);
	if (!err)
		ipoib_config_set_umcast(iface,
					ipoib_attr(data, IFLA_IPOIB_UMCAST, iface->config.umcast));
	return err;
}

static size_t ipoib_get_size(const struct net_device *netdev)
{
	return IFLA_IPOIB_MAX * nla_total_size(sizeof(u16));
}

static int ipoib_fill_info(struct sk_buff *skb, const struct net_device *netdev)
{
	const struct ipoib_iface *iface = ipoib_iface(netdev);

	if (nla_put_u16(skb, IFLA_IPOIB_PKEY, READ_ONCE(iface->link.pkey)) ||
	    nla_put_u16(skb, IFLA_IPOIB_MODE, READ_ONCE(iface->config.mode)) ||
	    nla_put_u16(skb, IFLA_IPOIB_UMCAST, READ_ONCE(iface->config.umcast)))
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
	RTNL_LINK_ALLOC(ipoib_alloc)
	.newlink	= ipoib_newlink,
	.dellink	= ipoib_dellink,
	.get_link_net	= ipoib_get_link_net,
	.changelink	= ipoib_changelink,
	.get_size	= ipoib_get_size,
	.fill_info	= ipoib_fill_info,
};

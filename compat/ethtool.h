/* SPDX-License-Identifier: GPL-2.0 */
/* Shims for ethtool. */
#ifndef IPOIB_COMPAT_ETHTOOL_H
#define IPOIB_COMPAT_ETHTOOL_H

#include <linux/ethtool.h>
#include <linux/netdevice.h>
#include <linux/netlink.h>

/* Older kernels hold rtnl for every operation. */
#ifdef ETHTOOL_OP_NEEDS_RTNL_GLINK
#define ETHTOOL_OPS_NEED_RTNL(flags) .op_needs_rtnl = (flags),
#define ethtool_ops_add_rtnl_needs(ops, other) ((ops)->op_needs_rtnl |= (other)->op_needs_rtnl)
#else
#define ETHTOOL_OPS_NEED_RTNL(flags)
#define ethtool_ops_add_rtnl_needs(ops, other) do { } while (0)
#endif

#ifndef HAVE_KERNEL_ETHTOOL_TS_INFO
#define kernel_ethtool_ts_info ethtool_ts_info
#endif

#ifndef HAVE_ETHTOOL_SPRINTF
static inline __printf(2, 3) void compat_ethtool_sprintf(u8 **data, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(*data, ETH_GSTRING_LEN, fmt, args);
	va_end(args);
	*data += ETH_GSTRING_LEN;
}

#define ethtool_sprintf compat_ethtool_sprintf
#endif

struct compat_reason {
	struct net_device *netdev;
	struct netlink_ext_ack extack;
};

static inline void compat_log_reason(const struct compat_reason *reason)
{
	if (reason->extack._msg)
		netdev_warn(reason->netdev, "%s\n", reason->extack._msg);
}

/* The operations on rings and on coalescing once had no extack, so a reason goes to the log. */
#define COMPAT_SHORT_OP(result, name, kind, ...)					\
	compat_##name(__VA_ARGS__);							\
	static result name(struct net_device *netdev, struct ethtool_##kind *values)	\
	{										\
		struct compat_reason reason __attribute__((cleanup(compat_log_reason))) = { \
			.netdev = netdev						\
		};									\
											\
		return compat_##name(netdev, values, NULL, &reason.extack);		\
	}										\
	static result compat_##name(__VA_ARGS__)

#ifndef HAVE_RINGPARAM_EXTACK
struct compat_ringparam { };
#define kernel_ethtool_ringparam compat_ringparam
#define get_ringparam(netdev, values, more, extack) get_ringparam(netdev, ((void)(more), values))
#define set_ringparam(netdev, values, more, extack) set_ringparam(netdev, values)
#define COMPAT_RING_OP(result, name, ...) COMPAT_SHORT_OP(result, name, ringparam, __VA_ARGS__)
#define ipoib_get_ringparam(...) COMPAT_RING_OP(void, ipoib_get_ringparam, __VA_ARGS__)
#define ipoib_set_ringparam(...) COMPAT_RING_OP(int, ipoib_set_ringparam, __VA_ARGS__)
#define ipoib_both_get_ringparam(...) COMPAT_RING_OP(void, ipoib_both_get_ringparam, __VA_ARGS__)
#define ipoib_both_set_ringparam(...) COMPAT_RING_OP(int, ipoib_both_set_ringparam, __VA_ARGS__)
#endif

#ifndef HAVE_COALESCE_EXTACK
struct compat_coalesce { };
#define kernel_ethtool_coalesce compat_coalesce
#define get_coalesce(netdev, values, more, extack) \
	get_coalesce(netdev, ((void)(more), (void)(extack), values))
#define set_coalesce(netdev, values, more, extack) set_coalesce(netdev, values)
#define COMPAT_COALESCE_OP(name, ...) COMPAT_SHORT_OP(int, name, coalesce, __VA_ARGS__)
#define ipoib_get_coalesce(...) COMPAT_COALESCE_OP(ipoib_get_coalesce, __VA_ARGS__)
#define ipoib_set_coalesce(...) COMPAT_COALESCE_OP(ipoib_set_coalesce, __VA_ARGS__)
#define ipoib_both_set_coalesce(...) COMPAT_COALESCE_OP(ipoib_both_set_coalesce, __VA_ARGS__)
#endif

#endif

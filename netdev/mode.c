// SPDX-License-Identifier: GPL-2.0
/*
 * The mode and the MTU of an interface. The mode only decides which transport we choose:
 * an interface accepts connections in both modes.
 */
#include <linux/rtnetlink.h>

#include "mode.h"
#include "log.h"
#include "params.h"
#include "priv.h"

/* Returns the MTU that the net_device should show. */
unsigned int ipoib_mode_mtu(const struct ipoib_iface *iface)
{
	unsigned int datagram = READ_ONCE(iface->link.mtu);
	unsigned int wanted = ipoib_priv(iface)->wanted_mtu ?: datagram;

	return iface->config.mode == IPOIB_MODE_CONNECTED ? wanted : min(wanted, datagram);
}

void ipoib_mode_init(struct ipoib_iface *iface)
{
	ipoib_priv(iface)->wanted_mtu = min(ipoib_defaults.mtu, iface->netdev->max_mtu);
}

/* In datagram mode, an MTU above the broadcast group's is remembered but not used. */
int ipoib_mode_change_mtu(struct ipoib_iface *iface, unsigned int mtu)
{
	ASSERT_RTNL();

	if (iface->config.mode == IPOIB_MODE_DATAGRAM && mtu > iface->port->max_ud_mtu) {
		netdev_warn(iface->netdev, "an MTU above %u needs connected mode\n",
			    iface->port->max_ud_mtu);
		return -EINVAL;
	}
	ipoib_priv(iface)->wanted_mtu = mtu;
	WRITE_ONCE(iface->netdev->mtu, ipoib_mode_mtu(iface));
	if (iface->netdev->mtu != mtu)
		netdev_warn(iface->netdev, "the broadcast group allows MTU %u in datagram mode, not %u\n",
			    iface->netdev->mtu, mtu);
	ipoib_log_link(iface, "MTU %u", iface->netdev->mtu);
	return 0;
}

/* dev_set_mtu() calls back as if the operator had asked, so the operator's MTU is put back. */
int ipoib_mode_apply_mtu(struct ipoib_iface *iface)
{
	unsigned int wanted = ipoib_priv(iface)->wanted_mtu;
	int err;

	err = dev_set_mtu(iface->netdev, ipoib_mode_mtu(iface));
	ipoib_priv(iface)->wanted_mtu = wanted;
	return err;
}

static bool ipoib_mode_is_supported(const struct ipoib_iface *iface, int mode,
				    struct netlink_ext_ack *extack)
{
	if (mode == IPOIB_MODE_DATAGRAM || iface->port->receive_mtu)
		return true;
	NL_SET_ERR_MSG(extack, "Connected mode needs an SRQ or a non-zero max_nonsrq_conn_qp");
	return false;
}

/* Sets the mode and MTU of an interface that is about to be registered. @mtu may be 0. */
int ipoib_mode_preset(struct ipoib_iface *iface, int mode, unsigned int mtu,
		      struct netlink_ext_ack *extack)
{
	bool connected = mode == IPOIB_MODE_CONNECTED;
	unsigned int most = connected ? iface->netdev->max_mtu : iface->port->max_ud_mtu;

	if (!ipoib_mode_is_supported(iface, mode, extack))
		return -EINVAL;
	if (mtu > most) {
		NL_SET_ERR_MSG(extack, "The MTU is too large for this mode");
		return -EINVAL;
	}
	mtu = mtu ?: ipoib_priv(iface)->wanted_mtu;
	if (!mtu && connected && iface->config.mode != mode)
		mtu = most;
	ipoib_priv(iface)->wanted_mtu = mtu;
	iface->config.mode = mode;
	return 0;
}

/* Open connections stay, since they may be carrying the peer's packets. */
int ipoib_mode_set(struct ipoib_iface *iface, int mode, struct netlink_ext_ack *extack)
{
	unsigned int old_mtu = ipoib_priv(iface)->wanted_mtu;
	int old_mode = iface->config.mode, err;

	ASSERT_RTNL();

	if (mode == old_mode)
		return 0;
	if (!ipoib_mode_is_supported(iface, mode, extack))
		return -EINVAL;

	WRITE_ONCE(iface->config.mode, mode);
	if (mode == IPOIB_MODE_CONNECTED)
		ipoib_priv(iface)->wanted_mtu = min(ipoib_defaults.mtu ?: UINT_MAX,
						    iface->netdev->max_mtu);
	err = ipoib_mode_apply_mtu(iface);
	if (err) {
		NL_SET_ERR_MSG(extack, "The MTU of the new mode was refused");
		WRITE_ONCE(iface->config.mode, old_mode);
		ipoib_priv(iface)->wanted_mtu = old_mtu;
		return err;
	}
	ipoib_log_link(iface, "%s mode", ipoib_mode_names[mode]);
	return 0;
}

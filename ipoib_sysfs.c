// SPDX-License-Identifier: GPL-2.0
/* The files in /sys/class/net/<interface>/. sysfs has no extack, so reasons go to the log. */
#include <linux/rtnetlink.h>
#include <linux/sched/signal.h>

#include "iface.h"
#include "sysfs.h"

static const char *const ipoib_csum_names[IPOIB_NR_CSUM_MODES] = {
	[IPOIB_CSUM_AUTO]	= "auto",
	[IPOIB_CSUM_SOFTWARE]	= "software",
	[IPOIB_CSUM_BYPASS]	= "bypass",
	[IPOIB_CSUM_HARDWARE]	= "hardware",
};

static struct ipoib_iface *ipoib_sysfs_iface(struct device *dev)
{
	return ipoib_iface(to_net_dev(dev));
}

static ssize_t mode_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", ipoib_mode_names[READ_ONCE(ipoib_sysfs_iface(dev)->mode)]);
}

static ssize_t mode_store(struct device *dev, struct device_attribute *attr, const char *buf,
			  size_t count)
{
	int mode = ipoib_match_word(ipoib_mode_names, ARRAY_SIZE(ipoib_mode_names), buf);
	struct net_device *netdev = to_net_dev(dev);
	struct netlink_ext_ack extack = {};
	int err = -ENODEV;

	if (mode < 0) {
		netdev_warn(netdev, "mode must be datagram or connected\n");
		return mode;
	}
	/* Unregistration holds rtnl while it waits for this file. */
	if (!rtnl_trylock())
		return restart_syscall();
	if (netdev->reg_state == NETREG_REGISTERED)
		err = ipoib_link_set_mode(ipoib_iface(netdev), mode, &extack);
	if (extack._msg)
		netdev_warn(netdev, "%s\n", extack._msg);
	rtnl_unlock();
	return err ?: count;
}
static DEVICE_ATTR_RW(mode);

static ssize_t pkey_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "0x%04x\n", READ_ONCE(ipoib_sysfs_iface(dev)->link.pkey));
}
static DEVICE_ATTR_RO(pkey);

static ssize_t csum_mode_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  ipoib_csum_names[READ_ONCE(ipoib_sysfs_iface(dev)->csum_mode)]);
}

static ssize_t csum_mode_store(struct device *dev, struct device_attribute *attr,
			       const char *buf, size_t count)
{
	int mode = ipoib_match_word(ipoib_csum_names, ARRAY_SIZE(ipoib_csum_names), buf);
	struct ipoib_iface *iface = ipoib_sysfs_iface(dev);

	if (mode < 0) {
		netdev_warn(iface->netdev,
			    "csum_mode must be auto, software, bypass or hardware\n");
		return mode;
	}
	if (mode == IPOIB_CSUM_HARDWARE && !iface->port->offloads) {
		netdev_warn(iface->netdev, "csum_mode hardware: %s has no checksum offload\n",
			    dev_name(&iface->port->ibdev->dev));
		return -EOPNOTSUPP;
	}
	WRITE_ONCE(iface->csum_mode, mode);
	return count;
}
static DEVICE_ATTR_RW(csum_mode);

static struct attribute *ipoib_attrs[] = {
	&dev_attr_mode.attr,
	&dev_attr_pkey.attr,
	&dev_attr_csum_mode.attr,
	NULL
};

const struct attribute_group ipoib_sysfs_group = {
	.attrs = ipoib_attrs,
};

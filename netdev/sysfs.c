// SPDX-License-Identifier: GPL-2.0
/* The files in /sys/class/net/<interface>/. sysfs has no extack, so reasons go to the log. */
#include <linux/module.h>
#include <linux/rtnetlink.h>
#include <linux/sched/signal.h>

#include "sysfs.h"
#include "child.h"
#include "config.h"
#include "enhanced.h"
#include "mode.h"
#include "params.h"
#include "priv.h"

static struct ipoib_iface *ipoib_sysfs_iface(struct device *dev)
{
	return ipoib_iface(to_net_dev(dev));
}

/*
 * Unregistration holds rtnl while it waits for these files. A file may stay open
 * while its interface changes namespace, so each write is checked.
 */
static int ipoib_sysfs_lock(struct device *dev)
{
	struct net_device *netdev = to_net_dev(dev);
	int err;

	if (!rtnl_trylock())
		return restart_syscall();
	if (netdev->reg_state != NETREG_REGISTERED || !check_net(dev_net(netdev)))
		err = -ENODEV;
	else if (!ns_capable(dev_net(netdev)->user_ns, CAP_NET_ADMIN))
		err = -EPERM;
	else
		return 0;
	rtnl_unlock();
	return err;
}

static void ipoib_sysfs_unlock(struct device *dev, const struct netlink_ext_ack *extack)
{
	if (extack && extack->_msg)
		netdev_warn(to_net_dev(dev), "%s\n", extack->_msg);
	rtnl_unlock();
}

static ssize_t mode_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  ipoib_mode_names[READ_ONCE(ipoib_sysfs_iface(dev)->config.mode)]);
}

static ssize_t mode_store(struct device *dev, struct device_attribute *attr, const char *buf,
			  size_t count)
{
	int mode = ipoib_match_word(ipoib_mode_names, ARRAY_SIZE(ipoib_mode_names), buf);
	struct netlink_ext_ack extack = {};
	int err;

	if (mode < 0) {
		netdev_warn(to_net_dev(dev), "mode must be datagram or connected\n");
		return mode;
	}
	err = ipoib_sysfs_lock(dev);
	if (err)
		return err;
	err = ipoib_mode_set(ipoib_sysfs_iface(dev), mode, &extack);
	ipoib_sysfs_unlock(dev, &extack);
	return err ?: count;
}
static DEVICE_ATTR_RW(mode);

static ssize_t pkey_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "0x%04x\n", READ_ONCE(ipoib_sysfs_iface(dev)->link.pkey));
}
static DEVICE_ATTR_RO(pkey);

static ssize_t carrier_reason_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return ipoib_carrier_show(ipoib_sysfs_iface(dev), buf);
}
static DEVICE_ATTR_RO(carrier_reason);

static ssize_t ud_backend_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  ipoib_is_enhanced(ipoib_sysfs_iface(dev)) ? "enhanced" : "verbs");
}
static DEVICE_ATTR_RO(ud_backend);

static ssize_t csum_mode_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  ipoib_csum_names[READ_ONCE(ipoib_sysfs_iface(dev)->config.csum_mode)]);
}

static ssize_t csum_mode_store(struct device *dev, struct device_attribute *attr,
			       const char *buf, size_t count)
{
	int mode = ipoib_match_word(ipoib_csum_names, ARRAY_SIZE(ipoib_csum_names), buf);
	struct ipoib_iface *iface = ipoib_sysfs_iface(dev);
	int err;

	if (mode < 0) {
		netdev_warn(iface->netdev,
			    "csum_mode must be auto, software, bypass or hardware\n");
		return mode;
	}
	if (mode == IPOIB_CSUM_HARDWARE && !READ_ONCE(iface->config.offloads)) {
		netdev_warn(iface->netdev, "csum_mode hardware: %s has no checksum offload\n",
			    dev_name(&iface->port->ibdev->dev));
		return -EOPNOTSUPP;
	}
	err = ipoib_sysfs_lock(dev);
	if (err)
		return err;
	ipoib_config_set_csum_mode(iface, mode);
	ipoib_sysfs_unlock(dev, NULL);
	return count;
}
static DEVICE_ATTR_RW(csum_mode);

static ssize_t umcast_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", READ_ONCE(ipoib_sysfs_iface(dev)->config.umcast));
}

static ssize_t umcast_store(struct device *dev, struct device_attribute *attr, const char *buf,
			    size_t count)
{
	u16 value;
	int err;

	if (ipoib_read_u16(buf, &value)) {
		netdev_warn(to_net_dev(dev), "umcast must be 0 or 1\n");
		return -EINVAL;
	}
	err = ipoib_sysfs_lock(dev);
	if (err)
		return err;
	ipoib_config_set_umcast(ipoib_sysfs_iface(dev), value);
	ipoib_sysfs_unlock(dev, NULL);
	return count;
}
static DEVICE_ATTR_RW(umcast);

static ssize_t parent_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", ipoib_parent(ipoib_sysfs_iface(dev))->netdev->name);
}
static DEVICE_ATTR_RO(parent);

/* Reads the P_Key of a child and, on success, takes rtnl. */
static int ipoib_sysfs_begin_child(struct device *dev, const char *buf, u16 *pkey)
{
	if (ipoib_read_u16(buf, pkey)) {
		netdev_warn(to_net_dev(dev), "a P_Key is a 16-bit number, such as 0x8001\n");
		return -EINVAL;
	}
	if (!strpbrk(buf, "xX") && *pkey > 9)
		netdev_warn(to_net_dev(dev), "a P_Key without 0x is not hexadecimal; this is 0x%04x\n",
			    *pkey);
	return ipoib_sysfs_lock(dev);
}

static ssize_t create_child_store(struct device *dev, struct device_attribute *attr,
				  const char *buf, size_t count)
{
	struct netlink_ext_ack extack = {};
	struct kernfs_node *node;
	u16 pkey;
	int err;

	/*
	 * After a failed registration, unlocking may take rtnl again. So removal of
	 * this interface must not wait for us, and only the module is pinned.
	 */
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	node = sysfs_break_active_protection(&dev->kobj, &attr->attr);
	err = node ? ipoib_sysfs_begin_child(dev, buf, &pkey) : -ENODEV;
	if (!err) {
		err = ipoib_child_create_sysfs(ipoib_sysfs_iface(dev), pkey, &extack);
		ipoib_sysfs_unlock(dev, &extack);
	}
	if (node)
		sysfs_unbreak_active_protection(node);
	module_put(THIS_MODULE);
	return err ?: count;
}
static DEVICE_ATTR_WO(create_child);

static ssize_t delete_child_store(struct device *dev, struct device_attribute *attr,
				  const char *buf, size_t count)
{
	u16 pkey;
	int err;

	err = ipoib_sysfs_begin_child(dev, buf, &pkey);
	if (err)
		return err;
	err = ipoib_child_delete_sysfs(ipoib_sysfs_iface(dev), pkey);
	ipoib_sysfs_unlock(dev, NULL);
	return err ?: count;
}
static DEVICE_ATTR_WO(delete_child);

static struct attribute *ipoib_attrs[] = {
	&dev_attr_mode.attr,
	&dev_attr_pkey.attr,
	&dev_attr_carrier_reason.attr,
	&dev_attr_csum_mode.attr,
	&dev_attr_ud_backend.attr,
	&dev_attr_umcast.attr,
	&dev_attr_parent.attr,
	&dev_attr_create_child.attr,
	&dev_attr_delete_child.attr,
	NULL
};

static umode_t ipoib_attr_is_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	bool child = ipoib_parent(ipoib_sysfs_iface(kobj_to_dev(kobj)));

	if (attr == &dev_attr_parent.attr)
		return child ? attr->mode : 0;
	if (attr == &dev_attr_create_child.attr || attr == &dev_attr_delete_child.attr)
		return child ? 0 : attr->mode;
	return attr->mode;
}

const struct attribute_group ipoib_sysfs_group = {
	.attrs		= ipoib_attrs,
	.is_visible	= ipoib_attr_is_visible,
};

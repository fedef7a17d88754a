/* SPDX-License-Identifier: GPL-2.0 */
/* An interface's settings, other than its mode and MTU. The setters run under rtnl. */
#ifndef IPOIB_CONFIG_H
#define IPOIB_CONFIG_H

#include "iface.h"

void ipoib_config_init(struct ipoib_iface *iface, unsigned int channel_room);
void ipoib_config_inherit(struct ipoib_iface *child, const struct ipoib_iface *parent);
void ipoib_config_inherit_rings(struct ipoib_iface *child, const struct ipoib_iface *parent);
void ipoib_config_follow_rate(struct ipoib_iface *iface);
void ipoib_config_follow_backend(struct ipoib_iface *iface);
void ipoib_config_preset_umcast(struct ipoib_iface *iface, bool on);
void ipoib_config_set_umcast(struct ipoib_iface *iface, bool on);
void ipoib_config_set_all_routers(struct ipoib_iface *iface, bool on);
void ipoib_config_set_csum_mode(struct ipoib_iface *iface, enum ipoib_csum_mode mode);
void ipoib_config_set_ipv6_offload(struct ipoib_iface *iface, bool on);
void ipoib_config_set_exts(struct ipoib_iface *iface, unsigned int exts);
int ipoib_config_set_channels(struct ipoib_iface *iface, unsigned int nr_channels);
void ipoib_config_set_rings(struct ipoib_iface *iface, unsigned int send_depth,
			    unsigned int recv_depth, unsigned int rx_budget);
int ipoib_config_set_moderation(struct ipoib_iface *iface, struct ipoib_moderation moderation);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The life of address handles. Everything here runs under the worker mutex. */
#ifndef IPOIB_AH_H
#define IPOIB_AH_H

#include "ud.h"

int ipoib_ahs_create(struct ipoib_iface *iface);
void ipoib_ahs_destroy(struct ipoib_iface *iface);
void ipoib_ahs_link_stopped(struct ipoib_iface *iface);

struct ipoib_ah *ipoib_ah_create(struct ipoib_iface *iface, struct rdma_ah_attr *attr);
void ipoib_ah_retire(struct ipoib_iface *iface, struct ipoib_ah *ah);

#endif

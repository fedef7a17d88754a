/* SPDX-License-Identifier: GPL-2.0 */
/* The choice of an interface's datagram back end. */
#ifndef IPOIB_BACKEND_H
#define IPOIB_BACKEND_H

#include "iface.h"

bool ipoib_backend_suits_child(struct ipoib_iface *parent, u16 pkey);
int ipoib_backend_create(struct ipoib_iface *iface);
void ipoib_backend_destroy(struct ipoib_iface *iface);
void ipoib_backend_uninit(struct ipoib_iface *iface);
void ipoib_backend_free(struct ipoib_iface *iface);
void ipoib_backend_sync(struct ipoib_iface *iface);
void ipoib_backend_close(struct ipoib_iface *iface);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The making and unmaking of an interface's parts. */
#ifndef IPOIB_PARTS_H
#define IPOIB_PARTS_H

#include "iface.h"

int ipoib_parts_create(struct ipoib_iface *iface);
void ipoib_parts_destroy(struct ipoib_iface *iface);
void ipoib_parts_free(struct ipoib_iface *iface);

#endif

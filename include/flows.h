/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_FLOWS_H
#define IPOIB_FLOWS_H

#include "cm.h"
#include "conn.h"

void ipoib_flows_supersede(struct ipoib_cm_peer *peer, struct ipoib_conn *by);
bool ipoib_flows_publish(struct ipoib_cm_peer *peer);
bool ipoib_flows_are_shared(struct ipoib_cm_peer *peer);
enum ipoib_need ipoib_flows_need(struct ipoib_cm_peer *peer);
struct ipoib_channel *ipoib_flows_pick_channel(struct ipoib_cm_peer *peer,
					       const struct ipoib_conn *new);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_FLOWS_H
#define IPOIB_FLOWS_H

#include "cm.h"
#include "conn.h"

void ipoib_senders_supersede(struct ipoib_cm_peer *peer, struct ipoib_conn *by);
bool ipoib_senders_publish(struct ipoib_cm_peer *peer);
bool ipoib_senders_are_shared(struct ipoib_cm_peer *peer);
enum ipoib_need ipoib_senders_need(struct ipoib_cm_peer *peer);
struct ipoib_lane *ipoib_senders_pick_lane(struct ipoib_cm_peer *peer,
					   const struct ipoib_conn *new);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* A received frame's way into the stack. */
#ifndef IPOIB_RX_H
#define IPOIB_RX_H

#include <rdma/ib_verbs.h>

/**
 * struct ipoib_rx_info - what the transport knows of a received frame
 * @len: the length of the frame, from its IPoIB header on
 * @mtu: the most IP bytes that the sender was entitled to send
 * @pkt_type: the PACKET_* value for the skb
 * @csum_ok: the HCA has verified the checksum
 * @exts: the IPOIB_EXT_* of the connection that the frame came on
 */
struct ipoib_rx_info {
	unsigned int len;
	unsigned int mtu;
	u8 pkt_type;
	bool csum_ok;
	u8 exts;
};

/* The packets that a frame stood for, and their IP bytes. */
struct ipoib_rx_count {
	unsigned int packets;
	unsigned int bytes;
};

void ipoib_rx_read_grh(const struct ib_wc *wc, struct ib_grh *grh);
void ipoib_rx_peek(const struct ib_wc *wc, void *to, unsigned int len);
struct ipoib_rx_count ipoib_rx_deliver(const struct ib_wc *wc, const struct ipoib_rx_info *info);

#endif

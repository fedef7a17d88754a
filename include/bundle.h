/* SPDX-License-Identifier: GPL-2.0 */
/* Our extension of connected mode; Documentation/dev/extensions.rst specifies it. */
#ifndef IPOIB_BUNDLE_H
#define IPOIB_BUNDLE_H

#include "csum.h"
#include "wire.h"

#define IPOIB_OFFER_MAGIC	0x69706278	/* "ipbx" */
#define IPOIB_OFFER_VERSION	1

#define IPOIB_EXT_BUNDLE	BIT(0)
#define IPOIB_EXT_DEFER	BIT(1)
#define IPOIB_EXTS_KNOWN	(IPOIB_EXT_BUNDLE | IPOIB_EXT_DEFER)

/* In a REQ: the connection adds to those that exist, and replaces none. */
#define IPOIB_OFFER_EXTRA	BIT(0)
/* Its sender retries after an RNR NAK without limit, so the RNR timer can be short. */
#define IPOIB_OFFER_RNR_FOREVER	BIT(1)

/* The offer follows the 8 standard bytes of private data in a REQ or REP. */
struct ipoib_offer {
	__be32 magic;
	u8 version;
	u8 exts;
	u8 flags;
	u8 reserved;
};

struct ipoib_private_data {
	struct ipoib_cm_data rfc;
	struct ipoib_offer offer;
};

/* IEEE 802's first local experimental EtherType. It is never sent without an offer. */
#define IPOIB_TYPE_BUNDLE	0x88b5
#define IPOIB_BUNDLE_DEFERRED	BIT(0)
/* A hint: the payload came straight from pages that their owner may have rewritten. */
#define IPOIB_BUNDLE_LENT	BIT(0)
#define IPOIB_BUNDLE_MAX_LEN	(IPOIB_CM_RECEIVE_MTU - IPOIB_ENCAP_LEN)
#define IPOIB_BUNDLE_MAX_SEGS	1024
/* Below this length, computing the checksum costs less than deferring it. */
#define IPOIB_DEFER_MIN_LEN	256

/* This header takes the place of the 4-byte IPoIB header. */
struct ipoib_bundle {
	struct ipoib_encap encap;
	__be16 type;
	u8 flags;
	u8 hints;
	__be16 segment_size;
	__sum16 check;
};

/**
 * struct ipoib_layout - what the IP packet in a bundle says of itself
 * @transport: the offset of the TCP or UDP header
 * @check: the offset of the checksum field in that header
 * @headers: the length of the headers that each segment repeats
 * @segments: how many packets the bundle stands for
 * @gso_type: the SKB_GSO_* bits, if there is more than one segment
 */
struct ipoib_layout {
	u8 transport;
	u8 check;
	u8 headers;
	u16 segments;
	unsigned int gso_type;
};

/* A later version keeps the meaning of every field of this one. */
static inline bool ipoib_offer_valid(const struct ipoib_offer *offer)
{
	return offer->magic == htonl(IPOIB_OFFER_MAGIC) && offer->version >= IPOIB_OFFER_VERSION;
}

static inline bool ipoib_bundle_may_pay(const struct sk_buff *skb)
{
	return skb_is_gso(skb) || skb->len > IPOIB_HLEN + IPOIB_DEFER_MIN_LEN;
}

enum ipoib_tx_plan ipoib_bundle_plan(const struct sk_buff *skb, unsigned int exts,
				     struct ipoib_layout *layout);
void ipoib_bundle_build(struct ipoib_bundle *bundle, const struct sk_buff *skb, bool deferred);
bool ipoib_bundle_parse(const struct ipoib_bundle *bundle, unsigned int readable,
			unsigned int len, unsigned int exts, struct ipoib_layout *layout);
bool ipoib_bundle_intact(const struct ipoib_bundle *bundle, const struct sk_buff *skb);
bool ipoib_bundle_restore(const struct ipoib_bundle *bundle, const struct ipoib_layout *layout,
			  struct sk_buff *skb);

#endif

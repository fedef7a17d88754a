# SPDX-License-Identifier: GPL-2.0

# The trial build is the same code under other names, so that it can be loaded
# beside the kernel's own driver.
ifeq ($(IPOIB_TRIAL),1)
ipoib-module := ib_ipoib_trial
ccflags-y += -DIPOIB_TRIAL
else
ipoib-module := ib_ipoib
endif

obj-m := $(ipoib-module).o

$(ipoib-module)-y := \
	netdev/main.o netdev/netlink.o netdev/sysfs.o netdev/port.o \
	netdev/child.o netdev/lookup.o netdev/debugfs.o netdev/notifier.o netdev/announce.o \
	netdev/carrier.o netdev/port_state.o sa/mcmember.o lib/log.o lib/stats.o \
	netdev/netdev.o netdev/ethtool.o netdev/link.o xmit/xmit.o xmit/pmtu.o \
	xmit/peer.o ipoib_mcast.o ipoib_group.o sa/attach.o sa/join.o sa/path.o ipoib_cm.o \
	rc/flows.o rc/conn.o sa/dest.o ipoib_ud.o rc/rc.o rc/channel.o \
	lib/worker.o queue/cq.o queue/txring.o queue/rx.o queue/rxring.o \
	rc/fsm.o ipoib_csum.o queue/bundle.o xmit/frag.o queue/skb.o lib/params.o

ipoib-root := $(src)
include $(ipoib-root)/scripts/probes.mk

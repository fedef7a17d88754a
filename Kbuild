# SPDX-License-Identifier: GPL-2.0

# The trial build is the same code under other names, so that it can be loaded
# beside the kernel's own driver. It leaves an adapter's enhanced queues to that one.
ifeq ($(IPOIB_TRIAL),1)
ipoib-module := ib_ipoib_trial
ccflags-y += -DIPOIB_NAME=ipoib_trial -DIPOIB_IFNAME='"ibt%d"' -DIPOIB_ENHANCED=0
else
ipoib-module := ib_ipoib
ccflags-y += -DIPOIB_NAME=ipoib -DIPOIB_IFNAME='"ib%d"' -DIPOIB_ENHANCED=1
endif
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# The one list of sources, from the top layer down. scripts/sources reads it.
ipoib-objects := \
	$(addprefix netdev/, main.o port.o lookup.o notifier.o netlink.o sysfs.o debugfs.o \
		child.o netdev.o ethtool.o ethtool_provider.o parts.o backend.o config.o link.o \
		mode.o carrier.o announce.o address.o rivals.o health.o port_state.o) \
	$(addprefix xmit/, xmit.o meter.o peer.o peer_table.o big.o pmtu.o frag.o) \
	ipoib_cm.o ipoib_mcast.o \
	$(addprefix sa/, path.o dest.o pending.o ah.o mcmember.o attach.o) \
	$(addprefix rc/, flows.o conn.o fsm.o rc.o channel.o srq.o throttle.o) \
	$(addprefix enhanced/, provider.o queues.o send.o listener.o) \
	ipoib_ud.o \
	$(addprefix queue/, rx.o rxring.o rxbuf.o txring.o cq.o bundle.o sum.o skb.o \
		pool.o) \
	$(addprefix lib/, log.o stats.o limiter.o worker.o defaults.o params.o) \
	ipoib_csum.o

obj-m := $(ipoib-module).o
$(ipoib-module)-y := $(ipoib-objects)

# define_trace.h includes trace.h again, from the include path.
CFLAGS_lib/log.o := -I$(src)/lib

ipoib-root := $(src)
include $(ipoib-root)/compat/probes.mk

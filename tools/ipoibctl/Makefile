# SPDX-License-Identifier: GPL-2.0
#
# O=DIRECTORY builds outside the source tree. "make sources" prints every file
# that the program is built from.

O ?= .
PREFIX ?= /usr/local
SBINDIR ?= $(PREFIX)/sbin
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

LIBRARIES := libmnl json-c libkmod
FOLDERS := cmd check state kernel lib
SOURCES := $(wildcard *.c $(FOLDERS:=/*.c))
HEADERS := $(wildcard *.h $(FOLDERS:=/*.h)) ../../include/version.h
OBJECTS := $(SOURCES:%.c=$(O)/%.o)

override CPPFLAGS += -iquote . -D_GNU_SOURCE $(shell $(PKG_CONFIG) --cflags $(LIBRARIES))
override CFLAGS += -std=gnu11 -Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes
override LDLIBS += $(shell $(PKG_CONFIG) --libs $(LIBRARIES))

PROGRAM := $(DESTDIR)$(SBINDIR)/ipoibctl
MANUAL := $(DESTDIR)$(DATADIR)/man/man8/ipoibctl.8
COMPLETION := $(DESTDIR)$(DATADIR)/bash-completion/completions/ipoibctl
UNITS := ipoibctl-metrics.service ipoibctl-metrics.timer
RULES := alerts.yml dashboard.json

.PHONY: all sources install uninstall clean

all: $(O)/ipoibctl

$(O)/ipoibctl: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(O)/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

sources:
	@echo Makefile $(SOURCES) $(HEADERS)

install: all
	install -D -m 755 $(O)/ipoibctl "$(PROGRAM)"
	install -D -m 644 ipoibctl.8 "$(MANUAL)"
	install -D -m 644 completion.bash "$(COMPLETION)"
	install -D -m 644 -t "$(DESTDIR)$(UNITDIR)" $(UNITS:%=../monitoring/%)
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/ipoib-ng" $(RULES:%=../monitoring/%)

uninstall:
	rm -f "$(PROGRAM)" "$(MANUAL)" "$(COMPLETION)" $(UNITS:%="$(DESTDIR)$(UNITDIR)/%")
	rm -rf "$(DESTDIR)$(DATADIR)/ipoib-ng"

clean:
	rm -f $(O)/ipoibctl $(OBJECTS)

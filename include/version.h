/* SPDX-License-Identifier: GPL-2.0 */
/* The module shares its name with the kernel's own driver, so its version tells them apart. */
#ifndef IPOIB_VERSION_H
#define IPOIB_VERSION_H

#define IPOIB_PROJECT		"ipoib-ng"
#define IPOIB_RELEASE		"0.1.0"
/* Packaging puts the time and the name of its commit here. */
#define IPOIB_BUILD		""
#define IPOIB_VERSION		IPOIB_RELEASE IPOIB_BUILD "-" IPOIB_PROJECT
/* ethtool has room for 31 characters. */
#define IPOIB_SHORT_VERSION	IPOIB_RELEASE "-" IPOIB_PROJECT

#endif

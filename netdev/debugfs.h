/* SPDX-License-Identifier: GPL-2.0 */
/* The tables in debugfs. */
#ifndef IPOIB_DEBUGFS_H
#define IPOIB_DEBUGFS_H

int ipoib_debugfs_module_init(void);
void ipoib_debugfs_module_exit(void);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Notifiers of the stack. */
#ifndef IPOIB_NOTIFIER_H
#define IPOIB_NOTIFIER_H

int ipoib_notifier_module_init(void);
void ipoib_notifier_module_exit(void);

#endif

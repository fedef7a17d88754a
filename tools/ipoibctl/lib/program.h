/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_PROGRAM_H
#define IPOIBCTL_PROGRAM_H

#include "../../../include/version.h"

/* Scripts rely on these values; see ipoibctl(8). */
enum exit_status {
	EXIT_OK,
	EXIT_PROBLEM,
	EXIT_ERROR,
};

#endif

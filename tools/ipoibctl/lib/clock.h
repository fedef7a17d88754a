/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_CLOCK_H
#define IPOIBCTL_CLOCK_H

#include <time.h>

static inline double clock_seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static inline double uptime(void)
{
	return clock_seconds(CLOCK_MONOTONIC);
}

static inline void pause_for(double seconds)
{
	struct timespec left = { seconds, (seconds - (time_t)seconds) * 1e9 };

	while (seconds > 0 && nanosleep(&left, &left))
		;
}

#endif

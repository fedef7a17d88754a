// SPDX-License-Identifier: GPL-2.0
/*
 * usage: mark PROGRAM [ARGUMENT...]
 *
 * Measure a program from its start to its end.
 */
#include <err.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../modules/fabric/marker.h"

int main(int argc, char **argv)
{
	int status;

	if (argc < 2)
		errx(2, "usage: mark PROGRAM [ARGUMENT...]");
	emit_marker(MARKER_START);
	if (!fork()) {
		execvp(argv[1], argv + 1);
		err(1, "%s", argv[1]);
	}
	if (wait(&status) < 0)
		err(1, "wait");
	emit_marker(MARKER_STOP);
	return status != 0;
}

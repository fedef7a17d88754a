// SPDX-License-Identifier: GPL-2.0
/*
 * usage: record WORD... | record --symbols
 *
 * Append a line, or the kernel's functions, to the host's record of the run.
 * It goes through QEMU's debug console, which is far faster than a serial port.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/io.h>

#define DEBUG_CONSOLE	0xe9
#define ADDRESS_DIGITS	16

static void put(const char *text)
{
	outsb(DEBUG_CONSOLE, text, strlen(text));
}

/* Lines of "ADDRESS TYPE NAME [MODULE]", without data or the padding before functions. */
static void put_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char line[1024];

	if (!file)
		err(1, "/proc/kallsyms");
	while (fgets(line, sizeof(line), file)) {
		const char *type = line + ADDRESS_DIGITS + 1;

		if (strchr("tTW", *type) && strncmp(type + 2, "__pfx_", strlen("__pfx_")))
			put(line);
	}
}

int main(int argc, char **argv)
{
	if (ioperm(DEBUG_CONSOLE, 1, 1))
		err(1, "ioperm");
	if (argc == 2 && !strcmp(argv[1], "--symbols")) {
		put_symbols();
		return 0;
	}
	for (int i = 1; i < argc; i++) {
		put(argv[i]);
		put(i + 1 < argc ? " " : "\n");
	}
	return 0;
}

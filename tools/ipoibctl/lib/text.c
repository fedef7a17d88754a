// SPDX-License-Identifier: GPL-2.0
/*
 * Escapes, splits and compares strings. An interface's name may hold almost any byte, so
 * no name is shown unescaped.
 */
#include "lib/text.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "lib/memory.h"

#define ESCAPE_LEN (sizeof("\\xff") - 1)

/* Returns the length in bytes of the character at @text, or 0 if it is invalid or invisible. */
static size_t visible_length(const char *text)
{
	mbstate_t state = {};
	wchar_t character;
	ssize_t len;

	len = mbrtowc(&character, text, strnlen(text, MB_CUR_MAX), &state);
	return len > 0 && wcwidth(character) > 0 ? len : 0;
}

static size_t plain_length(const char *text)
{
	return isalnum((unsigned char)*text) || strchr("._-+/@", *text);
}

static const char *escape(const char *text, size_t (*safe_length)(const char *text))
{
	char *escaped = allocate(ESCAPE_LEN * strlen(text) + 1), *end = escaped;

	while (*text) {
		size_t len = safe_length(text);

		if (len)
			end = mempcpy(end, text, len);
		else
			end += sprintf(end, "\\x%02x", (unsigned char)*text);
		text += len ?: 1;
	}
	return escaped;
}

/* Returns @text as one line of valid UTF-8, with every other byte written as \xNN. */
const char *printable(const char *text)
{
	const char *rest = text;

	while (isprint((unsigned char)*rest))
		rest++;
	return *rest ? escape(text, visible_length) : text;
}

/* Quotes @text for a command that the operator may paste into a shell. */
const char *shell_word(const char *text)
{
	const char *escaped = escape(text, plain_length);

	return streq(escaped, text) ? text : format("$'%s'", escaped);
}

/* Returns the number of columns that printable @text takes on a terminal. */
int text_width(const char *text)
{
	wchar_t character;
	int width = 0, len;

	for (; (len = mbtowc(&character, text, MB_CUR_MAX)) > 0; text += len)
		width += wcwidth(character);
	return width;
}

const char *ip_text(int family, const void *address)
{
	return inet_ntop(family, address, allocate(INET6_ADDRSTRLEN), INET6_ADDRSTRLEN);
}

/* next_line() and next_word() cut their result off the front of *@text, which may be NULL. */
char *next_line(char **text)
{
	return *text ? strtok_r(*text, "\n", text) : NULL;
}

char *next_word(char **text)
{
	return *text ? strtok_r(*text, " \t\r", text) : NULL;
}

char *trim(char *text)
{
	size_t len = strlen(text);

	while (len && isspace((unsigned char)text[len - 1]))
		text[--len] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* In streq(), starts_with() and ends_with(), a NULL string matches nothing. */
bool streq(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

bool starts_with(const char *text, const char *start)
{
	return text && !strncmp(text, start, strlen(start));
}

bool ends_with(const char *text, const char *end)
{
	return text && strlen(text) >= strlen(end) && streq(text + strlen(text) - strlen(end), end);
}

/* Returns a name as people type it, in lower case and with @separator between its words. */
char *plain_name(const char *text, char separator)
{
	char *name = trim(format("%s", text));

	for (char *letter = name; *letter; letter++)
		*letter = strchr("-_", *letter) ? separator : tolower((unsigned char)*letter);
	return name;
}

/* Appends @item to @list, which may be NULL. */
const char *join(const char *list, const char *separator, const char *item)
{
	return list ? format("%s%s%s", list, separator, item) : item;
}

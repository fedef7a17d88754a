/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_TEXT_H
#define IPOIBCTL_TEXT_H

#include <stdbool.h>

const char *printable(const char *text);
const char *shell_word(const char *text);
int text_width(const char *text);
const char *ip_text(int family, const void *address);
char *next_line(char **text);
char *next_word(char **text);
char *trim(char *text);
char *plain_name(const char *text, char separator);
const char *join(const char *list, const char *separator, const char *item);
bool streq(const char *a, const char *b);
bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);

#endif

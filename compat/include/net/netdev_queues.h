/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel without this header has none of its macros, and compat.h stands in for them. */

/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel without this header locks no operations, and compat.h stands in for it. */

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for ipoibctl(8).

# Print the words that may follow command $1.
_ipoibctl_arguments() {
	local path

	case $1 in
	'') printf '%s\n' status peers connections groups history top monitor doctor metrics preflight report ;;
	preflight)
		for path in /lib/modules/*/modules.dep.bin; do
			path=${path%/*}
			[[ ! -d $path ]] || printf '%s\n' "${path##*/}"
		done
		;;
	*)
		for path in /sys/class/net/*; do
			[[ ! -e $path/type || $(<"$path/type") != 32 || -d $path/bonding ]] ||
				printf '%s\n' "${path##*/}"
		done
		;;
	esac
}

# Not "compgen -W", which would expand whatever an interface's name holds.
_ipoibctl() {
	local current=${COMP_WORDS[COMP_CWORD]} words=() choices=() option='' word i

	COMPREPLY=()
	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		-i | --interval | --mute | --severity | --rate | --sort | --count | --output)
			word=${COMP_WORDS[i]}
			[[ ${COMP_WORDS[i + 1]} != = ]] || i=$((i + 1))
			((++i < COMP_CWORD)) || option=$word
			;;
		-* | dev) ;;
		*) words+=("${COMP_WORDS[i]}") ;;
		esac
	done
	if [[ $option ]]; then
		[[ $option != --severity ]] || choices=(critical warning)
	elif [[ $current == -* ]]; then
		choices=(--json --interval --all-namespaces --sort --stats --count --mute --rate --severity
			--brief --per-peer --output --help --version)
	elif ((${#words[@]} < 2)); then
		mapfile -t choices < <(_ipoibctl_arguments "${words[0]-}")
	fi
	for word in "${choices[@]}"; do
		[[ $word != "$current"* ]] || printf -v "COMPREPLY[${#COMPREPLY[@]}]" %q "$word"
	done
}

complete -F _ipoibctl ipoibctl

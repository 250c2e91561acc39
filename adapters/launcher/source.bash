# Sources the files that the arguments name, which are also open on the descriptors from 3 on.
# Prints these, with a NUL after each: the limits before, the limits after, the umask, and each variable. Then "end".

exec {bobbin_report}>&1 1>&2

bobbin_limits() {
	local option
	for option in c d e f i l m n q r s t u v x; do
		echo $option
		ulimit -S -$option
		ulimit -H -$option
	done
	printf '\0'
}

bobbin_limits >&"$bobbin_report"

# Hadoop's launcher also sees what a script sets and does not export.
set -a
bobbin_descriptor=3
for bobbin_script; do
	if [[ -r $bobbin_script ]]; then
		. "$bobbin_script"
	else # it lies where only root can go
		. <(/bin/cat <&"$bobbin_descriptor")
	fi
	((bobbin_descriptor++))
done
set +aeu
unset IFS bobbin_script bobbin_descriptor

{
	bobbin_limits
	umask
	printf '\0'
	for bobbin_name in $(compgen -e); do
		printf '%s=%s\0' "$bobbin_name" "${!bobbin_name}"
	done
	printf end
} >&"$bobbin_report"

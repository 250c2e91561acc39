# How a command is evaluated, and how its end is reported.

- {name: success, command: ["true"]}
- {name: no command, command: []}
- {name: exit 1, command: [exit 1], says: [Container exited with a non-zero exit code 1.]}
- {name: exit 137, command: [exit 137], says: [non-zero exit code 137.]}
- {name: exit 143, command: [exit 143], says: [non-zero exit code 143.]}
- {name: exit 154, command: [exit 154]}
- {name: exit 255, command: [exit 255], says: [non-zero exit code 255.]}
- {name: exit 256, command: [exit 256]}
- {name: a missing program, command: [no-such-program 2>/dev/null], says: [exit code 127.]}
- {name: a file that is no program, command: [/etc/passwd 2>/dev/null], says: [exit code 126.]}
- {name: the last of a pipeline counts, command: ["false | true"]}
- {name: a failure does not end a list, command: ["false; echo on"]}
- {name: words are joined by spaces, command: [echo, "a  b", "'c  d'", ";", echo, e]}
- {name: a command of two lines, command: ["echo one\necho two"]}
- {name: double quotes are lost, command: ['printf %s/ "a"b \"c d\"']}
- {name: a command is evaluated twice, env: {A: first}, command: ['A=second; echo $A \$A ''$A''']}
- {name: backticks run in the first pass, command: ['echo `echo inner` $(echo other)']}
- {name: backslashes are halved twice, command: ['printf %s a\\\\b c\\d']}
- {name: a pattern that matches nothing stays, command: [echo nothing*]}
- {name: text beyond ASCII, env: {WORD: naïve 名前}, command: [echo $WORD 𝄞]}
- {name: markers in a command, env: {A: a}, command: ["echo <LOG_DIR> x<CPS>y {{A}} <ADD_OPENS>"]}
- {name: unredirected output, command: ["echo out; echo err >&2"]}
- {name: unredirected output of a failure, command: ["echo the cause >&2; exit 2"], says: [prelaunch.err, the cause]}
- {name: binary output, script: 'printf "\0\1\r\n" | od -An -c'}
- name: the end of stderr is quoted
  script: seq 2000 >&2; echo the last words >&2; exec 2>/dev/null; tail -n 3 "$logs/stderr" >"$logs/t"; exit 3
  says: [Last 4096 bytes of stderr, "2000\nthe last words"]
- name: the newest of several error logs is quoted
  script: echo old >"$logs/a.stderr"; touch -d 2001-01-01 "$logs"/*stderr; echo newest >"$logs/z.stderr"; exit 3
  says: [z.stderr, newest]
- {name: death by SEGV, front: exec, script: kill -SEGV $$, says: [exit code 139.]}
- {name: death by KILL, front: exec, script: kill -KILL $$}
- name: over the memory limit
  script: exec 2>/dev/null; (head -c 300M /dev/zero; idle) | tail
  says: [physical memory used]
- {name: an unknown service, command: ["true"], services: [no_such_service]}
- {name: a retry of every failure, retry: {most: 2}, script: 'echo -n x >>count; cat count; echo; exit 3'}
- name: a retry that succeeds
  retry: {most: 5}
  script: 'echo -n x >>count; cat count; echo; [ "$(cat count)" = xx ]'
  differs:
    A container's diagnostics: {final diagnostics: "", reported diagnostics: ""}
- {name: a retry of other codes, retry: {most: 2, codes: [4]}, script: echo ran; exit 3}
- {name: no retry after TERM, retry: {most: 2}, script: echo ran; exit 143}
- name: a restart keeps the directory
  front: exec
  script: | # Hadoop picks the disk anew
    if [ -e again ]; then echo second; exit; fi
    for dir in ${LOCAL_DIRS//,/ }; do touch "$dir/$CONTAINER_ID/again"; done
    echo first; ready; idle
  steps: [await ready, restart]
  differs:
    A container's diagnostics: {final diagnostics: "", reported diagnostics: ""}
- {name: a commit of nothing, script: ready; proceed, steps: [await ready, commit, proceed]}
- {name: the status of one that runs, script: ready; proceed, steps: [await ready, status, proceed]}

# How a container ends. The grace period is ten seconds.

- name: a stop
  front: exec
  script: ready; idle
  steps: &stop [await ready, stop]
  says: [Container killed by the ApplicationMaster.]
- name: a stop of a command that saves its work
  front: exec
  script: &saves trap 'sleep 0.5; echo saved; exit' TERM; ready; idle
  steps: *stop
- {name: a stop with bash in front, script: *saves, steps: *stop}
- {name: a stop leaves half the grace period and more, script: trap 'sleep 5; echo saved; exit' TERM; ready; idle, steps: *stop}
- {name: a stop leaves no more than the grace period, script: trap 'echo began; sleep 60; echo saved' TERM; ready; idle, steps: *stop}
- {name: a stop of a command that ignores it, front: exec, script: trap '' TERM; ready; sleep 60; echo survived, steps: *stop}
- name: a stop reaches a child that outlasts its parent
  front: exec
  script: (trap 'sleep 3; echo child saved; exit' TERM; ready; idle) & wait
  steps: *stop
- {name: a stop whose command exits 0, front: exec, script: trap 'exit 0' TERM; ready; idle, steps: *stop}
- {name: a stop whose command exits 7, front: exec, script: trap 'exit 7' TERM; ready; idle, steps: *stop}
- name: a second stop sends nothing more
  front: exec
  script: trap 'echo TERM; touch $logs/heard' TERM; exec 2>/dev/null; ready; proceed
  steps: [await ready, stop, await heard, stop, proceed]
- name: a stop and a daemon
  script: setsid bash -c 'trap "echo daemon got TERM; exit" TERM; >$0/ready; sleep 20 & wait; echo daemon survived' "$logs" & wait
  steps: *stop
  differs:
    Processes that a command leaves running: {log stdout: "daemon got TERM\n"}
- {name: a release, script: *saves, steps: [await ready, release]}

# A JVM's children have QUIT blocked. These unblock it, as Java does.
- name: a thread dump
  front: exec env --default-signal
  script: trap 'echo QUIT; touch $logs/dumped' QUIT; exec 2>/dev/null; (trap 'echo child got QUIT; exit' QUIT; ready; idle); proceed
  steps: [await ready, signal OUTPUT_THREAD_DUMP, await dumped, proceed]
  differs:
    A container's diagnostics: {final diagnostics: "", reported diagnostics: ""}
- name: a thread dump with bash in front
  front: env --default-signal
  script: trap 'echo QUIT; touch $logs/dumped' QUIT; exec 2>/dev/null; ready; proceed
  steps: [await ready, signal OUTPUT_THREAD_DUMP, await dumped, proceed]
  differs:
    A container's diagnostics: {final diagnostics: "", reported diagnostics: ""}
- name: a graceful shutdown that is obeyed
  front: exec
  script: trap 'echo TERM; exit 5' TERM; ready; idle
  steps: &graceful [await ready, signal GRACEFUL_SHUTDOWN]
- name: a graceful shutdown with bash in front
  script: trap 'trap "" TERM; sleep 5; echo saved; exit' TERM; ready; idle
  steps: *graceful
- name: a graceful shutdown that is ignored
  front: exec
  script: trap 'touch $logs/heard' TERM; exec 2>/dev/null; ready; proceed; echo went on
  steps: [await ready, signal GRACEFUL_SHUTDOWN, await heard, proceed]
  differs:
    A container's diagnostics: {final diagnostics: "", reported diagnostics: ""}
- {name: a forceful shutdown, front: exec, script: *saves, steps: [await ready, signal FORCEFUL_SHUTDOWN]}

- {name: a command signals its own group, front: exec, script: trap 'echo TERM' TERM; kill -TERM -- -$$}
- {name: a command kills its own group, front: exec, script: kill -KILL 0}
- name: a filter finishes writing after the command
  script: exec > >(trap '' TERM; ready; sleep 0.2; tr a-z A-Z); until [ -e $logs/ready ]; do sleep 0.05; done; echo last words
- name: what a command leaves gets TERM
  script: (trap 'echo TERM; exit' TERM; ready; sleep 30 & wait; echo survived) & until [ -e $logs/ready ]; do sleep 0.05; done
- name: what a failure leaves gets TERM
  script: (trap 'echo TERM; exit' TERM; ready; sleep 30 & wait; echo survived) & until [ -e $logs/ready ]; do sleep 0.05; done; exit 4
- name: what a command leaves is killed
  script: (trap '' TERM; ready; sleep 30; echo survived) & until [ -e $logs/ready ]; do sleep 0.05; done
- name: what a command leaves takes long to save
  script: (trap 'sleep 7; echo saved; exit' TERM; ready; sleep 30 & wait; echo survived) & until [ -e $logs/ready ]; do sleep 0.05; done
  differs:
    Processes that a command leaves running: {log stdout: ""}
- name: a command leaves a daemon
  script: setsid bash -c 'touch $0/ready; sleep 20; echo survived' "$logs" & until [ -e $logs/ready ]; do sleep 0.05; done
  differs:
    Processes that a command leaves running: {log stdout: ""}

# Bobbin's nodes as pods. guides/kubernetes.md says how to use this.
apiVersion: v1
kind: Service
metadata:
  name: bobbin
spec:
  clusterIP: None # it only gives each pod a name
  publishNotReadyAddresses: true # the ResourceManager looks a node up before it admits it
  selector: { app: bobbin }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: bobbin
spec:
  serviceName: bobbin
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: bobbin }
  template:
    metadata:
      labels: { app: bobbin }
    spec:
      terminationGracePeriodSeconds: 3660 # the drain, and a minute to stop
      automountServiceAccountToken: false # jobs could read it
      enableServiceLinks: false
      affinity:
        podAntiAffinity: # two pods on one host would lease the same uids, whose kernel keys they would share
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app: bobbin }
      initContainers:
        - name: hadoop # jobs need the jars of the cluster's own release
          image: apache/hadoop:3.4.2
          command: [cp, -R, /opt/hadoop/., /volume]
          volumeMounts:
            - { name: hadoop, mountPath: /volume }
      containers:
        - name: bobbin
          image: example.com/bobbin:1.0.0
          env:
            - name: POD
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - name: BOBBIN_FLAGS
              value: >-
                -Dbobbin.node.name=$(POD).bobbin.$(NAMESPACE).svc.cluster.local
                -Dyarn.nodemanager.address=0.0.0.0:8041
                -Dyarn.nodemanager.webapp.address=0.0.0.0:8042
                -Dyarn.nodemanager.resource.detect-hardware-capabilities=true
                -Dyarn.nodemanager.resource.count-logical-processors-as-cores=true
                -Dyarn.nodemanager.resource.memory-mb=-1
                -Dyarn.nodemanager.resource.cpu-vcores=-1
                -Dyarn.nodemanager.local-dirs=/data/local
                -Dyarn.nodemanager.log-dirs=/data/logs
                -Dyarn.nodemanager.recovery.dir=/data/recovery
                -Dyarn.nodemanager.recovery.enabled=true
                -Dyarn.nodemanager.recovery.supervised=false
                -Dyarn.nodemanager.linux-container-executor.secure-mode.use-pool-user=true
                -Dbobbin.pool.uid-range=2141000001-2141000064
                -Dhadoop.http.authentication.kerberos.endpoint.whitelist=/health
          resources: # the node offers these processors, and four fifths of this memory
            limits: { cpu: "2", memory: 8Gi }
          securityContext:
            runAsUser: 0
            readOnlyRootFilesystem: true
            appArmorProfile: { type: Unconfined } # the default profile forbids every mount
            seccompProfile: { type: Unconfined } # the default one forbids keyctl, by which a uid's keys are removed
            capabilities:
              drop: [ALL]
              add:
                - SYS_ADMIN # makes containers' namespaces and mounts, and loads the BPF programs that keep loopback private
                - NET_ADMIN # lists and attaches those programs, for which older kernels such as 6.1 take no other
                - SETUID # starts them under pool uids
                - SETGID # and under those uids' groups
                - CHOWN # gives directories to a lease, and takes its logs back
                - DAC_OVERRIDE # reads a tenant's logs and outputs, and deletes its files
                - FOWNER # changes the modes of files that it has given away
                - KILL # stops containers
                - SYS_PTRACE # finds the deleted files by which a container fills a disk
                - SYS_CHROOT # lets "bobbin exec" enter a container's mounts
          lifecycle:
            preStop:
              exec:
                command: [sh, -c, bobbin drain --timeout 1h $BOBBIN_FLAGS]
          readinessProbe: # it has joined its cluster, and is healthy
            httpGet: { path: /health, port: 8042 }
          livenessProbe: # a restart ends every container, so only a node that answers nothing gets one
            exec:
              command: [sh, -c, bobbin status $BOBBIN_FLAGS >/dev/null]
            periodSeconds: 60
            timeoutSeconds: 30
            failureThreshold: 5
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: run, mountPath: /run }
            - { name: tmp, mountPath: /tmp }
            - { name: hadoop, mountPath: /opt/hadoop, readOnly: true }
            - { name: conf, mountPath: /etc/hadoop/conf, readOnly: true }
      volumes:
        - { name: run, emptyDir: { medium: Memory } }
        - { name: tmp, emptyDir: {} }
        - { name: hadoop, emptyDir: {} }
        - { name: conf, configMap: { name: hadoop-conf } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 200Gi }

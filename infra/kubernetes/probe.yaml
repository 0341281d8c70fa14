# Measures one node's cards each night, inside an allocation. Copy it for each node, with its name and card count.
#   kubectl exec tare-0 -- tare enroll lab-01 --url nats://tare:7421 --out /tmp/lab-01.join
#   kubectl exec tare-0 -- cat /tmp/lab-01.join | kubectl create secret generic tare-lab-01 --from-file=join=/dev/stdin

apiVersion: batch/v1
kind: CronJob
metadata:
  name: tare-lab-01
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      # A node that stays busy is left alone until the next night.
      activeDeadlineSeconds: 14400
      template:
        spec:
          # The container is started again in the same pod, and still has its spool.
          restartPolicy: OnFailure
          automountServiceAccountToken: false
          nodeSelector: { kubernetes.io/hostname: lab-01 }
          tolerations:
            - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
          securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
          containers:
            - name: agent
              image: tare:0.2.0
              args: [agent, --once, --join, /etc/tare/join, --wait, "300"]
              resources:
                requests: { cpu: "1", memory: 4Gi }
                limits: { nvidia.com/gpu: 1 }
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: join, mountPath: /etc/tare, readOnly: true }
                - { name: spool, mountPath: /data }
          volumes:
            - name: join
              secret: { secretName: tare-lab-01, defaultMode: 0440 }
            - name: spool
              emptyDir: {}

# The broker, the coordinator and the site. Push the image of infra/docker/Dockerfile to your registry, and name it here.
#   kubectl apply --filename tare.yaml
#   kubectl port-forward service/tare 7420

apiVersion: v1
kind: Service
metadata:
  name: tare
spec:
  selector: { app: tare }
  ports:
    - { name: site, port: 7420 }
    - { name: nats, port: 7421 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tare
spec:
  serviceName: tare
  # The store is one SQLite file, with one coordinator.
  replicas: 1
  selector:
    matchLabels: { app: tare }
  template:
    metadata:
      labels: { app: tare }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: tare
          image: tare:0.2.0
          args: [up, --no-agent, --host, 0.0.0.0, --private]
          ports:
            - { name: site, containerPort: 7420 }
            - { name: nats, containerPort: 7421 }
          readinessProbe:
            httpGet: { path: /healthz, port: site }
          resources:
            requests: { cpu: 100m, memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }

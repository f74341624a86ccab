# What every Stratamem pod has.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # A Service whose name begins with `stratamem` would otherwise add variables that look like settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: stratamem
          image: stratamem
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: STRATAMEM_CLUSTER__DATABASE_URL
              valueFrom: {secretKeyRef: {name: stratamem, key: database-url}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: authorities, mountPath: /etc/stratamem/authorities, readOnly: true}
      volumes:
        # Exports and imports pass through it.
        - name: tmp
          emptyDir: {sizeLimit: 8Gi}
        # The certificates of private authorities that signed your servers' certificates.
        - name: authorities
          configMap: {name: authorities, optional: true}

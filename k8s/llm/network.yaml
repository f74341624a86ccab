# Where your server is is not known here, so this names only a port. Add `to` in your overlay.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-llm
  namespace: stratamem
spec:
  podSelector:
    matchExpressions:
      - {key: stratamem/pool, operator: In, values: [distil, bulk-distil]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]

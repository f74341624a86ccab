# The probes and /metrics need no key, so they are not routed. Set the host, and the class if yours is not the default.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: stratamem
  annotations:
    # Stratamem's streams send `X-Accel-Buffering: no`. These say the same to NGINX's controller, and let through the
    # largest body and the longest wait. Other controllers ignore them.
    nginx.org/proxy-buffering: "false"
    nginx.org/client-max-body-size: 32m
    nginx.org/proxy-read-timeout: 120s
spec:
  tls:
    - hosts: [stratamem.example.com]
      secretName: stratamem-tls
  rules:
    - host: stratamem.example.com
      http:
        paths:
          - path: /v1/recall
            pathType: Prefix
            backend: {service: {name: recall, port: {name: http}}}
          - path: /mcp
            pathType: Prefix
            backend: {service: {name: recall, port: {name: http}}}
          - path: /mem0
            pathType: Prefix
            backend: {service: {name: recall, port: {name: http}}}
          - path: /v1
            pathType: Prefix
            backend: {service: {name: ingest, port: {name: http}}}
          - path: /console
            pathType: Prefix
            backend: {service: {name: ingest, port: {name: http}}}
          - path: /openapi.json
            pathType: Exact
            backend: {service: {name: ingest, port: {name: http}}}

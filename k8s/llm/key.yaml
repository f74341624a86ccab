apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: stratamem
          env:
            - name: STRATAMEM_LLM__API_KEY
              valueFrom: {secretKeyRef: {name: stratamem, key: llm-api-key, optional: true}}

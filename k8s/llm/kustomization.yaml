# Lets the workers that distil call an LLM. Add it to your overlay's `components`. See docs/llm.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - network.yaml

patches:
  - path: key.yaml
    target:
      kind: Deployment
      name: worker-(bulk-)?distil

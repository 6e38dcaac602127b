format_version: 1
name: synthetic cyst removal
tracks:
  phase:
    exclusive: true
    labels:
      inspection:
        sentences:
        - Looking around the cavity to find the cyst.
      dissection:
        sentences:
        - Clearing fat from the stalk of the cyst with the hook.
      clipping:
        sentences:
        - Placing clips across the stalk.
      resection:
        sentences:
        - Cutting the cyst free with scissors.
      irrigation:
        sentences:
        - Rinsing the field.
      retrieval:
        sentences:
        - Taking the cyst out in a bag.
  instrument:
    exclusive: false
    labels:
      grasper: {}
      hook: {}
      clip applier: {}
      scissors: {}
      irrigator: {}
      bag: {}

# Labels: Cataract-101 (Schoeffmann et al., 2018), in the order of the dataset's ids, from 1. An alias keeps its
# misspelling of the fifth. All sentences are model-written.
format_version: 1
name: cataract surgery
tracks:
  phase:
    labels:
      incision:
        sentences:
          - Cutting into the edge of the cornea.
          - Opening the eye with a small blade.
      viscous agent injection:
        sentences:
          - Filling the front of the eye with a viscous agent.
          - Injecting gel through a cannula to keep the chamber open.
      rhexis:
        aliases: [capsulorhexis]
        sentences:
          - Tearing a round opening in the front of the lens capsule.
          - Peeling a circle from the capsule.
      hydrodissection:
        sentences:
          - Injecting fluid to free the lens from its capsule.
          - Loosening the lens with a stream of water.
      phacoemulsification:
        aliases: [phacoemulsificiation, phaco]
        sentences:
          - Breaking up the lens with ultrasound and sucking it out.
          - Removing the nucleus of the lens with the phaco tip.
      irrigation and aspiration:
        sentences:
          - Rinsing and sucking out what is left of the lens.
          - Stripping the cortex from the capsule.
      capsule polishing:
        sentences:
          - Polishing the inside of the empty capsule.
          - Rubbing the last cells off the capsule.
      lens implant setting-up:
        aliases: [lens implantation]
        sentences:
          - Placing the artificial lens in the capsule.
          - Injecting the folded implant and turning it into position.
      viscous agent removal:
        sentences:
          - Sucking the viscous agent out of the eye.
          - Washing out the gel from around the implant.
      tonifying and antibiotics:
        sentences:
          - Restoring the eye's pressure and injecting an antibiotic.
          - Sealing the incisions with fluid at the end of the operation.

# A user's own labels, with no alias or sentence. The phases are those of Cataract-101 (Schoeffmann et al., 2018).
name: cataract surgery
tracks:
  phase:
    labels:
      - Incision
      - Viscous agent injection
      - Rhexis
      - Hydrodissection
      - Phacoemulsification
      - Irrigation and aspiration
      - Capsule polishing
      - Lens implant setting-up
      - Viscous agent removal
      - Tonifying and antibiotics

# A user's own labels, with no alias or sentence. The phases are those of MultiBypass140 (Lavanchy et al., 2024).
name: gastric bypass
tracks:
  phase:
    labels:
      - preparation
      - gastric_pouch_creation
      - omentum_division
      - gastrojejunal_anastomosis
      - anastomosis_test
      - jejunal_separation
      - closure_petersen_space
      - jejunojejunal_anastomosis
      - closure_mesenteric_defect
      - cleaning_coagulation
      - disassembling
      - other_intervention
      - out_of_body
  instrument:
    labels: [linear stapler, needle holder, harmonic scalpel, liver retractor, bowel grasper]

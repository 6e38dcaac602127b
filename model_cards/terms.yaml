# The terms of the data behind each built-in procedure, by the procedure's name.
laparoscopic cholecystectomy: >-
  If these cases are from Cholec80 (Twinanda et al., EndoNet, IEEE TMI 2016; CAMMA, University of Strasbourg),
  its licence is CC BY-NC-SA 4.0: credit it, use the model non-commercially, and share on the same terms.
endoscopic pituitary surgery: >-
  If these cases are from PitVis-2023 or PitVQA (Das et al.; He et al.; University College London), the licence
  is reported as CC BY-NC-ND 4.0: non-commercial use only, and nothing derived may be shared without permission.
robotic nephrectomy: >-
  If these cases are from EndoVis18-VQA (Seenivasan et al., Surgical-VQA, MICCAI 2022), the terms of the EndoVis
  2018 challenge apply.
robotic bench-top exercise: >-
  If these cases are from JIGSAWS (Gao et al., 2014), the agreement with Johns Hopkins University applies.
synthetic cyst removal: >-
  These cases are synthetic drawings made by `surgant demo`. The scores say nothing about real surgery.
laparoscopic Roux-en-Y gastric bypass: >-
  If these cases are from MultiBypass140 (Lavanchy et al.; CAMMA), its licence is CC BY-NC-SA 4.0: credit it, use
  the model non-commercially, and share on the same terms.
cataract surgery: >-
  If these cases are from Cataract-101 (Schoeffmann et al., MMSys 2018), the licence is reported as CC BY-NC 4.0:
  credit it, and use the model non-commercially.

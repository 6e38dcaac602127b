# Labels: MultiBypass140 (Lavanchy et al.), in the order of the dataset's ids, from 0. A step has no fixed
# phase: both tracks are labelled. All sentences are model-written.
format_version: 1
name: laparoscopic Roux-en-Y gastric bypass
tracks:
  phase:
    labels:
      preparation:
        sentences:
          - Entering the abdomen, placing the ports and exposing the stomach.
          - Setting up the view and the liver retractor before any division.
      gastric pouch creation:
        sentences:
          - Stapling across the upper stomach to make a small pouch.
          - Separating a pouch from the rest of the stomach.
      omentum division:
        sentences:
          - Splitting the greater omentum to let the bowel reach the pouch.
          - Cutting through the fatty apron over the colon.
      gastrojejunal anastomosis:
        sentences:
          - Joining the jejunum to the gastric pouch.
          - Stapling a loop of small bowel to the pouch and sewing the opening shut.
      anastomosis test:
        sentences:
          - Testing the join between pouch and jejunum for a leak.
          - Filling the pouch with dye and looking over the anastomosis.
      jejunal separation:
        sentences:
          - Dividing the jejunum between the biliary and the alimentary limb.
          - Stapling across the loop of small bowel beside the pouch.
      closure petersen space:
        sentences:
          - Sewing Petersen's space shut.
          - Closing the gap between the alimentary limb's mesentery and the mesocolon.
      jejunojejunal anastomosis:
        sentences:
          - Joining the biliary limb to the alimentary limb.
          - Stapling two loops of jejunum together and sewing the opening shut.
      closure mesenteric defect:
        sentences:
          - Sewing shut the gap in the mesentery at the lower anastomosis.
          - Closing the mesenteric opening between the two limbs.
      cleaning coagulation:
        sentences:
          - Rinsing the field and stopping any bleeding.
          - Checking the staple lines, with suction and coagulation.
      disassembling:
        sentences:
          - Taking out the retractor, the instruments and the ports.
          - Leaving the abdomen at the end of the operation.
      other intervention:
        sentences:
          - Carrying out another procedure during the bypass.
          - Working on something that is not part of the bypass.
  step:
    labels:
      null step:
        aliases: [s0_null_step]
        sentences:
          - Pausing between two steps.
      cavity exploration:
        aliases: [s1_cavity_exploration]
        sentences:
          - Looking around the abdominal cavity.
      trocar placement:
        aliases: [s2_trocar_placement]
        sentences:
          - Placing the trocars through the abdominal wall.
      retractor placement:
        aliases: [s3_retractor_placement]
        sentences:
          - Lifting the liver with a retractor.
      crura dissection:
        aliases: [s4_crura_dissection]
        sentences:
          - Dissecting the crura of the diaphragm.
      his angle dissection:
        aliases: [s5_his_angle_dissection]
        sentences:
          - Freeing the angle of His.
      horizontal stapling:
        aliases: [s6_horizontal_stapling]
        sentences:
          - Stapling across the stomach from the lesser curve.
      retrogastric dissection:
        aliases: [s7_retrogastric_dissection]
        sentences:
          - Opening a tunnel behind the stomach.
      vertical stapling:
        aliases: [s8_vertical_stapling]
        sentences:
          - Stapling up towards the angle of His.
      gastric remnant reinforcement:
        aliases: [s9_gastric_remnant_reinforcement]
        sentences:
          - Reinforcing the staple line of the gastric remnant.
      gastric pouch reinforcement:
        aliases: [s10_gastric_pouch_reinforcement]
        sentences:
          - Reinforcing the staple line of the gastric pouch.
      gastric opening:
        aliases: [s11_gastric_opening]
        sentences:
          - Making an opening in the gastric pouch.
      omental lifting:
        aliases: [s12_omental_lifting]
        sentences:
          - Lifting the omentum off the small bowel.
      omental section:
        aliases: [s13_omental_section]
        sentences:
          - Cutting through the omentum.
      adhesiolysis:
        aliases: [s14_adhesiolysis]
        sentences:
          - Releasing adhesions.
      treitz angle identification:
        aliases: [s15_treitz_angle_identification]
        sentences:
          - Finding the start of the jejunum at the ligament of Treitz.
      biliary limb measurement:
        aliases: [s16_biliary_limb_measurement]
        sentences:
          - Measuring out the biliary limb.
      jejunum opening:
        aliases: [s17_jejunum_opening]
        sentences:
          - Making an opening in the jejunum.
      gastrojejunal stapling:
        aliases: [s18_gastrojejunal_stapling]
        sentences:
          - Stapling the jejunum to the gastric pouch.
      gastrojejunal defect closing:
        aliases: [s19_gastrojejunal_defect_closing]
        sentences:
          - Sewing shut the opening left in the gastrojejunal anastomosis.
      mesenteric opening:
        aliases: [s20_mesenteric_opening]
        sentences:
          - Making a window in the mesentery.
      jejunal section:
        aliases: [s21_jejunal_section]
        sentences:
          - Stapling across the jejunum.
      gastric tube placement:
        aliases: [s22_gastric_tube_placement]
        sentences:
          - Passing a tube into the stomach.
      jejunal clamping:
        aliases: [s23_jejunal_clamping]
        sentences:
          - Clamping the jejunum below the anastomosis.
      ink injection:
        aliases: [s24_ink_injection]
        sentences:
          - Injecting dye through the gastric tube.
      visual assessment:
        aliases: [s25_visual_assessment]
        sentences:
          - Looking over the anastomosis for a leak.
      gastrojejunal anastomosis reinforcement:
        aliases: [s26_gastrojejunal_anastomosis_reinforcement]
        sentences:
          - Adding stitches to the gastrojejunal anastomosis.
      petersen space exposure:
        aliases: [s27_petersen_space_exposure]
        sentences:
          - Bringing Petersen's space into view.
      petersen space closing:
        aliases: [s28_petersen_space_closing]
        sentences:
          - Sewing Petersen's space shut with a running stitch.
      biliary limb opening:
        aliases: [s29_biliary_limb_opening]
        sentences:
          - Making an opening in the biliary limb.
      alimentary limb measurement:
        aliases: [s30_alimentary_limb_measurement]
        sentences:
          - Measuring out the alimentary limb.
      alimentary limb opening:
        aliases: [s31_alimentary_limb_opening]
        sentences:
          - Making an opening in the alimentary limb.
      jejunojejunal stapling:
        aliases: [s32_jejunojejunal_stapling]
        sentences:
          - Stapling the two limbs of jejunum together.
      jejunojejunal defect closing:
        aliases: [s33_jejunojejunal_defect_closing]
        sentences:
          - Sewing shut the opening left in the jejunojejunal anastomosis.
      jejunojejunal anastomosis reinforcement:
        aliases: [s34_jejunojejunal_anastomosis_reinforcement]
        sentences:
          - Adding stitches to the jejunojejunal anastomosis.
      staple line reinforcement:
        aliases: [s35_staple_line_reinforcement]
        sentences:
          - Reinforcing a staple line.
      mesenteric defect exposure:
        aliases: [s36_mesenteric_defect_exposure]
        sentences:
          - Bringing the mesenteric defect into view.
      mesenteric defect closing:
        aliases: [s37_mesenteric_defect_closing]
        sentences:
          - Sewing the mesenteric defect shut.
      anastomosis fixation:
        aliases: [s38_anastomosis_fixation]
        sentences:
          - Fixing the anastomosis in place with a stitch.
      coagulation:
        aliases: [s39_coagulation]
        sentences:
          - Coagulating a bleeding point.
      irrigation aspiration:
        aliases: [s40_irrigation_aspiration]
        sentences:
          - Rinsing the field and sucking it dry.
      parietal closure:
        aliases: [s41_parietal_closure]
        sentences:
          - Closing a port site in the abdominal wall.
      trocar removal:
        aliases: [s42_trocar_removal]
        sentences:
          - Taking the trocars out.
      calibration:
        aliases: [s43_calibration]
        sentences:
          - Calibrating the size of the pouch or the anastomosis.
      drainage insertion:
        aliases: [s44_drainage_insertion]
        sentences:
          - Placing a drain.
      specimen retrieval:
        aliases: [s45_specimen_retrieval]
        sentences:
          - Taking a specimen out of the abdomen.

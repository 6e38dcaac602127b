# Steps and instruments: PitVis-2023 (Das et al., 2024), in the order of the dataset's ids, from 1.
# Phases: PitVQA (He et al., 2024). Haemostasis has no phase of its own here: it happens throughout.
# All sentences are model-written.
format_version: 1
name: endoscopic pituitary surgery
tracks:
  phase:
    labels:
      nasal sphenoid:
        sentences:
          - Opening a path through the nose and the sphenoid sinus.
          - Working through the nasal cavity towards the sphenoid sinus.
          - Making the endonasal approach to the base of the skull.
          - Widening the nasal passage and entering the sphenoid sinus.
          - Clearing the way from the nostril to the sella.
      sellar:
        sentences:
          - Opening the sella and removing the tumour.
          - Going through the bone and dura of the sella to reach the tumour.
          - Working inside the pituitary fossa.
          - Exposing the pituitary tumour and taking it out.
          - Entering the sella turcica to resect the lesion.
      closure:
        sentences:
          - Repairing the opening in the skull base.
          - Closing the sella at the end of the operation.
          - Reconstructing the floor of the sella.
          - Covering and sealing the surgical defect.
          - Finishing the operation with a repair of the sellar opening.
  step:
    labels:
      nasal corridor creation:
        phase: nasal sphenoid
        sentences:
          - Moving the turbinates aside to create a corridor through the nose.
          - Widening the nasal passage for the endoscope and the instruments.
          - Pushing the middle turbinate outwards to find the sphenoid ostium.
          - Entering the nostril and making room beside the septum.
          - Opening a working channel along the nasal cavity.
      anterior sphenoidotomy:
        phase: nasal sphenoid
        sentences:
          - Opening the front wall of the sphenoid sinus.
          - Enlarging the sphenoid ostium with a bone punch.
          - Removing bone from the face of the sphenoid.
          - Making an entrance into the sphenoid sinus.
          - Biting away the anterior wall of the sinus.
      septum displacement:
        phase: nasal sphenoid
        aliases: [septal displacement]
        sentences:
          - Displacing the nasal septum to reach the other side of the sphenoid.
          - Pushing the back of the septum across the midline.
          - Detaching the septum from the sphenoid rostrum.
          - Levering the nasal septum aside with an elevator.
          - Shifting the septum to expose the opposite ostium.
      sphenoid sinus clearance:
        phase: nasal sphenoid
        sentences:
          - Clearing mucosa and bony partitions from the sphenoid sinus.
          - Removing the septations inside the sphenoid sinus.
          - Stripping the lining of the sinus to show the sella.
          - Emptying the sphenoid cavity with forceps and rongeurs.
          - Taking tissue and bone out of the sinus to expose its back wall.
      sellotomy:
        phase: sellar
        aliases: [sella opening]
        sentences:
          - Opening the bony floor of the sella.
          - Removing the bone that covers the pituitary gland.
          - Making a window in the sella to expose the dura.
          - Chipping away the front of the sella turcica.
          - Widening the sellar opening with a bone punch.
      durotomy:
        phase: sellar
        aliases: [dura opening]
        sentences:
          - Cutting the dura to expose the contents of the sella.
          - Incising the dura with a knife.
          - Opening the membrane over the pituitary gland.
          - Making a cut in the sellar dura and extending it with scissors.
          - Dividing the dura in front of the tumour.
      tumour excision:
        phase: sellar
        aliases: [tumor excision]
        sentences:
          - Removing the tumour from the sella.
          - Scooping out the tumour with a ring curette and suction.
          - Resecting the pituitary lesion piece by piece.
          - Taking soft tumour tissue out through the dural opening.
          - Emptying the pituitary fossa of tumour.
      haemostasis:
        aliases: [hemostasis]
        sentences:
          - Controlling bleeding in the operative field.
          - Applying haemostatic foam and pressure to stop bleeding.
          - Sucking away blood and treating its source.
          - Pressing a patty onto a bleeding surface.
          - Stopping blood loss before going on.
      synthetic graft placement:
        phase: closure
        sentences:
          - Placing a synthetic graft over the opening in the sella.
          - Covering the defect with an artificial patch.
          - Laying a dural substitute across the sellar opening.
          - Positioning a piece of synthetic material for the repair.
          - Tucking a manufactured graft into the defect.
      fat graft placement:
        phase: closure
        sentences:
          - Placing a fat graft in the sella.
          - Filling the cavity with a piece of fat.
          - Packing yellow fatty tissue into the defect.
          - Plugging the sellar opening with the patient's own fat.
          - Positioning a graft of fat for the repair.
      gasket seal construct:
        phase: closure
        sentences:
          - Building a gasket seal over the opening in the skull base.
          - Wedging a rigid buttress over a soft graft.
          - Holding a graft in the bony defect with a stiff implant.
          - Countersinking a plate into a graft to close the opening.
          - Constructing a layered seal at the sella.
      dural sealant:
        phase: closure
        sentences:
          - Applying sealant over the repair.
          - Covering the graft with tissue glue.
          - Spraying dural sealant onto the sellar opening.
          - Coating the closure with surgical glue.
          - Sealing the edges of the repair with adhesive.
      nasal packing:
        phase: closure
        sentences:
          - Placing packing in the nasal cavity.
          - Filling the nose with a dressing to support the repair.
          - Inserting a nasal pack.
          - Pushing a sponge into the nasal passage.
          - Packing the nose at the end of the operation.
      debris clearance:
        phase: closure
        sentences:
          - Clearing blood and debris from the nose.
          - Sucking clots and fragments out of the nasal cavity.
          - Cleaning the nasal passage and the nasopharynx.
          - Removing loose tissue and fluid with suction.
          - Tidying the operative corridor before leaving it.
  instrument:
    labels:
      bipolar forceps:
      cottle: {aliases: [cottle elevator]}
      cup forceps:
      dural scissors:
      freer elevator:
      haemostatic foam:
      irrigation syringe: {aliases: [irrigation, irrigator]}
      kerrisons: {aliases: [kerrison punch]}
      micro doppler: {aliases: [microdoppler, doppler probe]}
      nasal cutting forceps:
      pituitary rongeurs:
      retractable knife:
      ring curette:
      spatula dissector:
      stealth pointer: {aliases: [navigation pointer, navigation probe]}
      suction:
      surgical drill:
      tissue glue:

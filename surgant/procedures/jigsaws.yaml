# Labels and each gesture's first sentence: JIGSAWS (Gao et al., 2014), as worded in Table 1 of the surgical
# narratives paper. The other sentences are model-written.
format_version: 1
name: robotic bench-top exercise
tracks:
  gesture:
    labels:
      G1:
        sentences:
          - Reaching for the needle with the right hand.
          - Moving the right instrument towards the needle.
          - The right gripper approaches the needle to pick it up.
          - Going to grasp the needle with the right tool.
          - Extending the right arm to take hold of the needle.
      G2:
        sentences:
          - Positioning the tip of the needle.
          - Placing the needle's point at the entry mark.
          - Lining up the tip of the needle with its target.
          - Bringing the point of the needle to where it will go in.
          - Aiming the needle tip before insertion.
      G3:
        sentences:
          - Pushing needle through the tissue.
          - Driving the needle through the tissue.
          - Passing the needle in at one side of the tissue and out at the other.
          - Piercing the tissue with the needle.
          - Advancing the needle through the material with a turn of the wrist.
      G4:
        sentences:
          - Transferring needle from left to right.
          - Handing the needle from the left instrument to the right one.
          - The right gripper takes the needle from the left gripper.
          - Passing the needle across to the right hand.
          - Moving the needle out of the left tool and into the right tool.
      G5:
        sentences:
          - Moving to center of workspace with needle in grip.
          - Carrying the needle to the middle of the field.
          - Bringing the grasped needle towards the centre.
          - The instrument holds the needle and travels to the centre of the work area.
          - Taking the held needle to the middle of the workspace.
      G6:
        sentences:
          - Pulling suture with the left hand.
          - Drawing the thread through with the left instrument.
          - The left gripper pulls the suture away from the tissue.
          - Tugging the thread out with the left tool.
          - Using the left arm to draw out the suture.
      G7:
        sentences:
          - Pulling suture with the right hand.
          - Drawing the thread through with the right instrument.
          - The right gripper pulls the suture away from the tissue.
          - Tugging the thread out with the right tool.
          - Using the right arm to draw out the suture.
      G8:
        sentences:
          - Orienting needle.
          - Turning the needle to the correct angle.
          - Adjusting how the needle sits in the gripper.
          - Rotating the needle between the two instruments.
          - Regrasping the needle so that it points the right way.
      G9:
        sentences:
          - Using right hand to help tighten a suture.
          - The right instrument helps to pull the stitch tight.
          - Tightening the thread with help from the right gripper.
          - Adding tension to the suture with the right tool.
          - Assisting with the right arm to snug the stitch down.
      G10:
        sentences:
          - Loosening more suture.
          - Freeing an extra length of thread.
          - Giving the suture more slack.
          - Pulling more thread loose to work with.
          - Releasing additional suture.
      G11:
        sentences:
          - Dropping the suture and moving to end points.
          - Letting go of the thread and moving the instruments to their final positions.
          - Releasing the suture at the end of the exercise.
          - The grippers drop the thread and go to the end marks.
          - Putting the suture down and withdrawing to finish.
      G12:
        sentences:
          - Reaching for the needle with the left hand.
          - Moving the left instrument towards the needle.
          - The left gripper approaches the needle to pick it up.
          - Going to grasp the needle with the left tool.
          - Extending the left arm to take hold of the needle.
      G13:
        sentences:
          - Making a C loop around the right hand.
          - Wrapping the thread around the right instrument.
          - Forming a C-shaped loop of suture over the right gripper.
          - Winding the suture round the right tool to start a knot.
          - Looping the thread about the right arm.
      G14:
        sentences:
          - Reaching for suture with right hand.
          - Moving the right instrument towards the free end of the thread.
          - The right gripper approaches the suture to pick it up.
          - Going to grasp the tail of the suture with the right tool.
          - Extending the right arm to take hold of the thread.
      G15:
        sentences:
          - Pulling suture with both hands.
          - Drawing the two ends of the thread apart.
          - Both grippers pull on the suture to close the knot.
          - Tightening the knot with the two instruments.
          - Tensioning the thread with the left and right tools together.

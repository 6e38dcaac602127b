# Labels: Cholec80 (Twinanda et al., EndoNet, 2016), in the order of the dataset's ids.
# A phase's first sentence is from Table 2 of the surgical narratives paper, but for the last phase, which keeps
# the paper's under `paper_sentences`. All other sentences are model-written.
format_version: 1
name: laparoscopic cholecystectomy
tracks:
  phase:
    labels:
      preparation:
        sentences:
          - Positioning instruments inside the abdominal cavity to begin the procedure.
          - Bringing the camera and the instruments into the abdomen at the start of the operation.
          - Inserting the ports and taking a first look at the liver and the gallbladder.
          - Setting up the view and grasping the gallbladder before any dissection.
          - Introducing the laparoscopic tools and preparing the operative field.
      calot triangle dissection:
        aliases: [hepatocystic triangle dissection]
        sentences:
          - Dissecting the Calot triangle to expose the cystic duct and artery.
          - Clearing fat and peritoneum from the neck of the gallbladder with the hook.
          - Opening the hepatocystic triangle to identify the cystic duct and the cystic artery.
          - Freeing the cystic duct and artery from the tissue around them.
          - Pulling the gallbladder aside and dissecting at its base to reveal the duct and the artery.
      clipping cutting:
        aliases: [clipping and cutting, clipping & cutting, clipping]
        sentences:
          - Applying clips and transecting the cystic duct and artery.
          - Closing the cystic duct and artery with clips and cutting between them.
          - Placing clips with the clip applier, then dividing the duct and the artery with scissors.
          - Clipping and dividing the structures at the neck of the gallbladder.
          - Securing the cystic artery and duct with clips before they are cut.
      gallbladder dissection:
        aliases: [GB dissection, liver bed dissection, gallbladder separation]
        sentences:
          - Separating the gallbladder from the liver bed.
          - Dissecting the gallbladder off the liver with the hook.
          - Dividing the tissue that holds the gallbladder to the liver.
          - Peeling the gallbladder out of its fossa with electrocautery.
          - Lifting the gallbladder and freeing it from the underside of the liver.
      gallbladder packaging:
        aliases: [GB packaging, gallbladder bagging, gallbladder packing, bagging]
        sentences:
          - Placing the gallbladder into a retrieval pouch for extraction.
          - Putting the detached gallbladder into a specimen bag.
          - Opening a plastic bag inside the abdomen and guiding the gallbladder into it.
          - Bagging the gallbladder so that it can be taken out.
          - Closing the retrieval bag around the freed gallbladder.
      cleaning coagulation:
        aliases: [cleaning and coagulation, cleaning & coagulation, cleanup, washout, haemostasis]
        sentences:
          - Cleaning the surgical site and coagulating bleeding vessels.
          - Rinsing the liver bed and sealing the points that bleed.
          - Washing the operative field and sucking away blood and fluid.
          - Stopping bleeding in the gallbladder fossa with bipolar forceps.
          - Irrigating the abdomen and checking the liver bed for bleeding.
      gallbladder retraction:
        aliases: [gallbladder extraction, GB retraction, GB extraction, specimen extraction]
        sentences:
          - Taking the specimen bag with the gallbladder out of the abdomen.
          - Pulling the bagged gallbladder out through a port.
          - Drawing the retrieval bag towards the abdominal wall to remove it.
          - Extracting the gallbladder in its bag at the end of the operation.
          - Withdrawing the specimen bag through the trocar site.
        paper_sentences:
          - Retracting the gallbladder to improve exposure of the operative field.
          - Pulling the gallbladder aside for a better view of the surgical site.
          - Holding the gallbladder back to expose the operative area.
          - Applying traction to the gallbladder to open up the field of view.
          - Lifting the gallbladder out of the way so that the field can be seen.
  instrument:
    labels:
      grasper: {aliases: [grasping forceps]}
      bipolar: {aliases: [bipolar forceps, bipolar cautery, bipolar diathermy]}
      hook: {aliases: [hook cautery, hook diathermy, monopolar hook, L-hook]}
      scissors:
      clipper: {aliases: [clip applier, clips]}
      irrigator: {aliases: [suction irrigator, suction irrigation, suction, irrigation]}
      specimen bag: {aliases: [retrieval bag, endobag, endo bag, bag]}

# Model-written word lists for reading a question.

# Short forms, written out before anything else is read.
spellings:
  what is: [whats, wats, wots]
  what: [wat, wht, wut, wot]
  how is: [hows]
  when is: [whens]
  where is: [wheres]
  have not: [havent, hasnt]
  is not: [isnt]
  are not: [arent]
  did not: [didnt]
  do not: [dont, doesnt]
  was not: [wasnt, werent]
  will not: [wont]
  can not: [cant, cannot]
  we have: [weve, theyve]
  we are: [theyre]
  i am: [im]
  i have: [ive]
  going to: [gonna]
  want to: [wanna]
  got to: [gotta]
  give me: [gimme]
  until: [till, til, untill]
  you: [u, ya]
  are: [r]
  before: [b4]
  next: [nxt]
  how: [hw]
  with: [w]
  about: [abt, bout]
  through: [thru]
  remaining: [rem]
  current: [curr, cur]
  minutes: [mins, min, mn, mns]
  hours: [hrs]
  hour: [hr]
  we will be: [well be]
  we will finish: [well finish]
  when: [wen, whn]
  when does: [when dose]
  long does: [long dose]
  seconds: [secs]
  at the moment: [atm]
  now: [rn]
  please: [pls, plz, plse]
  thanks: [thx, ty, thanx]
  versus: [vs]
  any idea: [any clue]

# Phrases that mean the same in a question, replaced once its labels and times have been found.
same:
  phase: [step, stage, part, section, portion, segment, gesture, surgical phase, surgical step, operative phase, operative step]
  phases: [steps, stages, parts, sections, portions, segments, gestures, bits, surgical phases, surgical steps]
  this phase is: [this steps, this phases]
  yet: [yet or not]
  tell them: [tell recovery, tell the ward, tell the family]
  which phase are: [which of the phases are, which of the steps are, which of the stages are]
  happened: [been and gone]
  should i: [ought i to]
  should we: [ought we to]
  when can we: [when is a good time to, when is the best time to, when is the right time to]
  are we: [are not we]
  is it: [is not it]
  never tell: [do not tell, do not show, do not give]
  rota: [the list is, is the list, operating list, theatre list, or schedule]
  operative time: [surgical time]
  already: [already or not]
  this phase: [this bit, this stretch]
  next phase: [next bit]
  current phase: [current bit]
  which phase: [which bit, what bit]
  instrument: [tool, device, implement, surgical instrument, surgical tool]
  instruments: [tools, devices, kit, equipment, gear, implements, instrumentation, hardware, surgical instruments, surgical tools]
  operation: [surgery, procedure, case, op, exercise, surgical procedure]
  operations: [surgeries, procedures, cases, ops]
  theatre: [theater, operating room, operating theatre, operating theater]
  the theatre: [the or]
  the nurse: [the scrub nurse, the scrub tech, the scrub, scrub nurse, scrub tech, the circulator, the tech, the theatre nurse, the circulating nurse, scrub, the scrub team]
  anaesthetist: [anesthetist, anesthesiologist, anaesthesiologist]
  anaesthesia: [anesthesia]
  we: [they, he, she, the surgeon, the surgeons, surgeon, the team, the operator, the doctor, you guys, anyone, anybody, someone]
  our: [their, his, her]
  have: [has]
  do: [does]
  now: [by now, right now, just now, right this second, right this moment, right this minute, as we speak, as of now, at present, presently, at this moment, at this instant, at this second, at this stage, at this very moment]
  so far: [until now, up to now, thus far, to date, as yet, as of yet, up until now, up to this point, up to here, until this point]
  in <time>: [in the next <time>, in the coming <time>, in the space of <time>, in <time> time]
  within <time>: [within the next <time>, inside the next <time>, within another <time>]
  <time>: [<time> or so, <time> or less, about <time>, around <time>, like <time>, say <time>, <time> tops, <time> max]
  after: [right after]
  next operation: [next patient, following patient]
  inside: [in the patient, inside the patient, in the abdomen, inside the abdomen, in the body, inside the body, in the belly]
  we are done: [the patient is off the table, the patient is out of theatre, the patient is out, the patient comes off the table]
  we be done: [the patient be off the table, the patient be out of theatre, the patient be out, the patient come off the table, the patient leave theatre, the patient leave the room]
  we been going: [the patient been on the table, the patient been in theatre, the patient been in operation]
  over: [over and done with, all over, over with, come and gone, done and dusted]
  done: [all done]
  in total: [in all, all in all, all told]
  it: [it all]
  when: [where in the video, where in the recording]
  after this: [after what we are doing now, after what we is doing now, after what we are doing]
  finished: [all finished]
  until the end: [between now and the end, between us and the end, between here and the end]
  in <time> we are done: [<time> more and we are done, <time> and we are done, another <time> and we are done]
  at some point: [at some phase]
  at any point: [at any phase, at any time]
  at what point did: [at what phase did]
  chance: [percentage chance, percent chance, percentage probability]
  likely that: [safe to say, safe to assume, fair to say]
  time wise: [timewise, timing wise, in terms of time]
  "asks ,": [wants to know, needs to know, would like to know, is asking, are asking, is wondering]
  ", so that i can": [so i can, so we can, because i need to, as i need to, because i have to]
  have happened: [is happened, is taken place]
  chance of: [good chance of]
  in this operation: [during this operation, during the operation]
  soon: [in a moment, in a bit, in a little while]
  have been: [is been]
  have not been: [is not been]
  can we expect: [should we expect, should i expect]
  this one: [the one we are in, the one we are on, the current one, the present one]
  whether: [know if, tell me if, tell us if, check if, wonder if, wondering if, confirm if, see if, idea if, say if, ask if]
  "": [
    please, thanks, thank you, kindly, me, roughly, approximately, approx, exactly, actually, really, probably, maybe,
    perhaps, possibly, precisely, basically, honestly, quick question, real quick, briefly, surgant, hey, um, uh, erm,
    can you, can someone, can anyone, could someone, does anyone know, could you, would you, will you please, can u, tell me, tell us, let me know, let us know, remind me, mind telling me,
    do you know, do you happen to know, do you think, do you reckon, would you say, you think, you reckon, do you expect,
    do you estimate, would you guess, any idea, i wonder, i was wondering, i am wondering, just wondering, i would like to know,
    i want to know, i need to know, i would love to know, be able to, by any chance, for me, for us, if you can, if possible,
    the hell, the heck, on earth, bloody well, damn, a bit, a little,
    for the chart, for the anaesthetic chart, for the anaesthetic record, for the notes, for the record, for the log, for my notes, for the report, for documentation, your best guess, best guess on, is it just me or, is it me or, do not sugarcoat it,
  ]

# A clause may begin with fillers. It may also begin with a request: framing words, of which one is a word of asking.
fillers: ok okay so um uh erm er well like right alright hey hi hello oh now sorry please just anyway but yeah yo surgant
fillers_after: guys mate buddy folks team doc man dude everyone please thanks lol though anyway
asking: >
  tell telling know ask asking idea remember recall trouble wonder wondering curious say check confirm verify guess estimate
  advise inform update heads remind reckon think sense figure work find see sure right true clarify indicate predict
framing: >
  i am is was would could can may might will do you your me us it to be able kind kindly enough as a an any chance of on up out for about
  give get have need want like love hoping hope possible possibly mind let rough quick good happen really if someone trying

# These change what is asked, so an intent takes one only if its own wordings have it.
marked: >
  not never no without except why who if unless suppose assuming should must ought usually normally typically usual normal
  typical average expected last previous first second third final again twice times often until my recovery ward family longest shortest most least
  after before during since ago by or than right wrong correct correctly properly well safely safe ok best enough too all completely
  fully good bad better instead other another yesterday tomorrow percent percentage end ended stop stopped left did was were will
  phase phases instrument instruments next <time> <label> long longer when where many

# Words of a label that stand for one another.
synonyms:
  - removal remove extraction retrieval retrieve
  - removal remove excision excise resection
  - suturing suture stitching stitch sewing
  - placement insertion positioning
  - implantation implant insertion
  - closure closing
  - opening incision incise
  - irrigation rinsing washing washout lavage flushing
  - aspiration suction
  - suction sucker
  - coagulation cautery cauterisation cauterization
  - division divide split transection section cutting
  - inspection exploration survey
  - preparation prep setup
  - creation construction formation making
  - trocar port
  - bag pouch
  - knife scalpel blade
  - holder driver
  - applier applicator
  - test check

# Words that any question may have.
everyday: >
  something
  them him
  idea chart notes whether
  broadly likeliest brief briefly little simple general
  absolutely anyhow anyway apparently around certainly clearly currently definitely eventually finally frankly hopefully
  indeed just kinda literally obviously presumably quite rather realistically simply somewhat supposedly surely though
  truly ultimately very whatsoever yeah yep okay reckon suppose believe imagine guess wonder indicate specify provide
  anticipated projected predicted estimated entire whole total overall approximate rough exact precise likely particular
  specific moment these those some your our their its as such so then also even ever both
  video footage feed recording today

# Things of which no answer speaks, unless they are labels.
subjects: >
  patient patients rota single disposable reusable invented pass fail succeed registered expired calibrated tested checked ordered awake asleep alive dead replaced sterilised cleaned counted broken dropped
  stapler staple staples suture sutures needle trocar port ports drain catheter cannula retractor clamp scalpel knife blade
  drill saw laser probe scope endoscope camera mesh stent balloon swab sponge gauze harmonic ligasure cautery diathermy
  forceps scissors grasper hook clipper clip clips curette dissector elevator syringe suction robot ultrasound microscope
  screw plate wire graft implant lens glue tourniquet bag loop snare morcellator speculum shaver burr driver
  suturing stapling anastomosis incision closure closing biopsy cholangiogram cholangiography intubation extubation induction
  insufflation irrigation dissection resection excision ligation mobilisation exposure drainage conversion transfusion
  craniotomy laparotomy appendectomy hernia repair reconstruction ablation injection washout lavage packing drilling
  clamping cutting stitching docking draping sedation timeout count imaging scan xray dressing inspection extraction removal
  liver gallbladder bowel colon stomach kidney spleen pancreas appendix bladder uterus lung heart brain nerve artery vein
  duct vessel bone skin muscle fascia fat dura carotid optic gland node lymph ureter omentum peritoneum cornea eye nose
  blood bleeding bleed haemorrhage bile leak spill stone stones pus smoke clot fluid csf tumour cancer cyst lesion margin
  injury damage perforation infection inflammation adhesions complication complications pain fever sepsis death stroke
  pressure pulse oxygen saturation temperature dose drug medication antibiotics propofol heparin anaesthetic insulin
  pathology histology specimen diagnosis prognosis discharge consent allergy vision hormone
  mistake error risk danger unsafe dangerous careless sloppy skilled competent successful failed difficult quality
  weather football music pizza coffee car train flight phone money price film game election holiday homework cake dog
